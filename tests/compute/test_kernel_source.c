#include "check.h"

#include "compute/program.h"

#include <string.h>

#define SOURCE(name, text)                                                                                   \
    { name, (const unsigned char *)(text), sizeof(text) - 1 }

static const EmbeddedFile files[] = {
    SOURCE("top.cl", "#include \"a.h\"\n  #  include \"b.h\" // again\n// #include \"no.h\"\ntop"),
    SOURCE("a.h", "#include \"b.h\"\na\n"),
    SOURCE("lost.cl", "\n#include \"nowhere.h\"\n"),
    {0},
};
static const EmbeddedFile more_files[] = {SOURCE("b.h", "#include \"top.cl\"\nb"), {0}};

static void each_file_comes_once_with_its_line_numbers(void **state) {
    (void)state;
    Error error;
    char *text = source_expand(&(ProgramSource){"top.cl", files, more_files, NULL, NULL}, &error);
    require_ok(text);
    assert_string_equal(text, "#line 1 \"top.cl\"\n#line 1 \"a.h\"\n#line 1 \"b.h\"\n#line 2 \"b.h\"\nb\n"
                              "#line 2 \"a.h\"\na\n#line 2 \"top.cl\"\n#line 3 \"top.cl\"\n"
                              "// #include \"no.h\"\ntop\n");
    free(text);
}

static void a_missing_file_is_named_with_its_includer(void **state) {
    (void)state;
    Error error;
    assert_null(source_expand(&(ProgramSource){.entry = "lost.cl", .files = files}, &error));
    assert_non_null(strstr(error.message, "lost.cl:2"));
    assert_non_null(strstr(error.message, "nowhere.h"));
}

static void a_folder_replaces_the_embedded_files(void **state) {
    (void)state;
    Error error;
    char *text =
        source_expand(&(ProgramSource){"shared/material.h", files, NULL, "../../kernels", ""}, &error);
    require_ok(text);
    assert_non_null(strstr(text, "#line 1 \"shared/types.h\""));
    free(text);
    assert_null(source_expand(&(ProgramSource){"top.cl", files, more_files, "../../kernels", ""}, &error));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_file_comes_once_with_its_line_numbers),
        cmocka_unit_test(a_missing_file_is_named_with_its_includer),
        cmocka_unit_test(a_folder_replaces_the_embedded_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
