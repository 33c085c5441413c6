// write_manual TEMPLATE PAGE: puts the table of flags in place of the line FLAGS of the man page.
#include "app/flags.h"

#include <string.h>

static void escaped_print(const char *text, FILE *stream) {
    for (; *text; text++) {
        if (*text == '-')
            fputc('\\', stream);
        fputc(*text, stream);
    }
}

static void flags_print(FILE *stream) {
    for (const Flag *flag = FLAGS; flag->help; flag++) {
        if (flag->kind == FLAG_HEADING) {
            fputs(".SS ", stream);
        } else {
            char synopsis[80];
            flag_synopsis(flag, synopsis, sizeof synopsis);
            fputs(".TP\n.B ", stream);
            escaped_print(synopsis, stream);
            fputc('\n', stream);
        }
        escaped_print(flag->help, stream);
        fputc('\n', stream);
    }
}

int main(int argc, char *argv[]) {
    if (argc != 3 || !freopen(argv[1], "r", stdin) || !freopen(argv[2], "w", stdout)) {
        perror("write_manual");
        return 1;
    }
    for (char line[256]; fgets(line, sizeof line, stdin);) {
        if (strcmp(line, "FLAGS\n") == 0)
            flags_print(stdout);
        else
            fputs(line, stdout);
    }
    return ferror(stdin) || fflush(stdout) != 0;
}
