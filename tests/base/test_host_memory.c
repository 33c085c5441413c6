// The folder cgroups stands in for /sys/fs/cgroup, and its files version-* for /proc/self/cgroup.
#include "check.h"

#include "platform/input_limits.h"

static void the_tightest_ancestor_counts(void **state) {
    (void)state;
    assert_int_equal(control_group_memory_bytes("cgroups/version-2", "cgroups"), 2000);
    assert_int_equal(control_group_memory_bytes("cgroups/version-1", "cgroups"), 1000);
}

static void no_group_is_no_limit(void **state) {
    (void)state;
    assert_true(control_group_memory_bytes("cgroups/absent", "cgroups") == UINT64_MAX);
    assert_true(control_group_memory_bytes("cgroups/version-2", "absent") == UINT64_MAX);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_tightest_ancestor_counts),
                                       cmocka_unit_test(no_group_is_no_limit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
