// Whatever becomes of the child, its parent gets the reply or a reason.
#include "check.h"

#include "platform/confine.h"

#include <signal.h>
#include <string.h>

enum { REPLY_BYTES = 1 << 20 }; // more than a pipe holds

static bool child_act(void *action, FILE *reply, Error *error) {
    for (int i = 0; i < REPLY_BYTES; i++)
        fputc(i % 251, reply);
    if (strcmp(action, "crash") == 0)
        raise(SIGSEGV);
    for (volatile bool spinning = strcmp(action, "spin") == 0; spinning;)
        continue;
    if (strcmp(action, "exhaust") == 0)
        confined_run_out_of_memory();
    return strcmp(action, "refuse") != 0 || FAIL(error, "its own words");
}

static bool parent_give_up(void *context, FILE *reply, Error *error) {
    (void)context, (void)reply;
    return FAIL(error, "the parent's words");
}

static Confinement confinement_of(const char *action, Bytes *bytes) {
    return (Confinement){"the library", 256 << 20, 1, child_act, (void *)action, confined_collect, bytes};
}

static void the_reply_arrives_whole(void **state) {
    (void)state;
    Bytes bytes = {0};
    Error error;
    Confinement confinement = confinement_of("succeed", &bytes);
    require_ok(confined_run(&confinement, &error));
    assert_int_equal(bytes.size, REPLY_BYTES);
    for (int i = 0; i < REPLY_BYTES; i++)
        require(bytes.data[i] == i % 251, "byte %d", i);
    free(bytes.data);
}

static void each_ending_has_its_reason(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"refuse", "its own words"},
                                           {"crash", "beyond the library"},
                                           {"spin", "more time"},
                                           {"exhaust", "256 MiB"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        Bytes bytes = {0};
        Error error = {0};
        Confinement confinement = confinement_of(cases[i][0], &bytes);
        require(!confined_run(&confinement, &error) && strstr(error.message, cases[i][1]), "%s gave \"%s\"",
                cases[i][0], error.message);
        free(bytes.data);
    }
}

static void a_parent_that_gives_up_keeps_its_reason(void **state) {
    (void)state;
    Error error;
    Confinement confinement = confinement_of("spin", NULL);
    confinement.consume = parent_give_up;
    assert_false(confined_run(&confinement, &error));
    assert_string_equal(error.message, "the parent's words");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_reply_arrives_whole),
                                       cmocka_unit_test(each_ending_has_its_reason),
                                       cmocka_unit_test(a_parent_that_gives_up_keeps_its_reason)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
