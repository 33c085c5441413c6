#include "check.h"

#include "viewer/watch.h"

#include <stdio.h>
#include <unistd.h>

static char path[] = "/tmp/pinhole-watch-XXXXXX";
static const NameList FILES = {(char *[]){"test_watch.c", path}, 2};

static void append(void) {
    FILE *file = fopen(path, "a");
    require(file, "cannot write %s", path);
    fputs("more", file);
    fclose(file);
}

static void a_change_is_reported_once_after_the_writer_pauses(void **state) {
    (void)state;
    Watch watch = watch_start(&FILES, watch_now());
    assert_false(watch_poll(&watch, &FILES));
    for (int i = 0; i < 3; i++) {
        append();
        assert_false(watch_poll(&watch, &FILES));
    }
    assert_true(watch_poll(&watch, &FILES));
    assert_false(watch_poll(&watch, &FILES));
}

static void a_change_during_the_load_is_not_lost(void **state) {
    (void)state;
    double began = watch_now() - 0.5;
    append();
    Watch watch = watch_start(&FILES, began);
    assert_true(watch_poll(&watch, &FILES));
    assert_false(watch_poll(&watch, &FILES));
}

int main(void) {
    close(mkstemp(path));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_change_is_reported_once_after_the_writer_pauses),
        cmocka_unit_test(a_change_during_the_load_is_not_lost),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    remove(path);
    return failures;
}
