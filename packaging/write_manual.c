// write_manual TEMPLATE PAGE: puts the table of flags in place of the line FLAGS of the man page.
#include "cli/options.h"

#include <string.h>

static void escaped_print(const char *text, FILE *stream) {
    for (; *text; text++) {
        if (*text == '-')
            fputc('\\', stream);
        fputc(*text, stream);
    }
}

static void line_print(const char *request, const char *text, FILE *stream) {
    fputs(request, stream);
    escaped_print(text, stream);
    fputc('\n', stream);
}

static void flag_print(const char *heading, const Setting *flag, FILE *stream) {
    if (heading)
        line_print(".SS ", heading, stream);
    char synopsis[80];
    setting_synopsis(flag, synopsis, sizeof synopsis);
    line_print(".TP\n.B ", synopsis, stream);
    line_print("", flag->help, stream);
}

int main(int argc, char *argv[]) {
    if (argc != 3 || !freopen(argv[1], "r", stdin) || !freopen(argv[2], "w", stdout)) {
        perror("write_manual");
        return 1;
    }
    for (char line[256]; fgets(line, sizeof line, stdin);) {
        if (strcmp(line, "FLAGS\n") == 0)
            flags_visit(flag_print, stdout);
        else
            fputs(line, stdout);
    }
    return ferror(stdin) || fflush(stdout) != 0;
}
