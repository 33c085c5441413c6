// Sizes of launches on made-up devices.
#include "check.h"
#include "compute/pace.h"

typedef struct Speed {
    double latency, unit; // in seconds
} Speed;

// Returns the time of the next launch, which has up to `wanted` units.
static double launch(LaunchPace *pace, Speed speed, size_t wanted) {
    size_t limit = launch_pace_limit(*pace, 16384), units = wanted < limit ? wanted : limit;
    double seconds = speed.latency + speed.unit * (double)units;
    launch_pace_record(pace, units, seconds);
    return seconds;
}

static void launches_settle_on_weak_and_strong_devices(void **state) {
    (void)state;
    const Speed speeds[] = {{2e-3, 1e-4}, {1e-3, 1e-6}, {1e-3, 1e-8}};
    for (size_t i = 0; i < sizeof speeds / sizeof *speeds; i++) {
        LaunchPace pace = {0};
        launch(&pace, speeds[i], SIZE_MAX);
        for (int later = 0; later < 4; later++)
            assert_true(launch(&pace, speeds[i], SIZE_MAX) < 1.05 * LAUNCH_SECONDS);
        assert_true(launch(&pace, speeds[i], SIZE_MAX) > 0.9 * LAUNCH_SECONDS);
    }
}

static void a_small_remainder_does_not_shrink_the_next_launch(void **state) {
    (void)state;
    LaunchPace pace = {1000000};
    launch(&pace, (Speed){1e-3, 1e-8}, 10);
    assert_int_equal(launch_pace_limit(pace, 1), 1000000);
}

static void a_stall_is_soon_forgotten(void **state) {
    (void)state;
    LaunchPace pace = {1000000};
    launch(&pace, (Speed){1000, 0}, 10);
    assert_int_equal(launch_pace_limit(pace, 99), 1);
    for (int i = 0; i < 4; i++)
        launch(&pace, (Speed){1e-3, 1e-8}, SIZE_MAX);
    assert_true(launch_pace_limit(pace, 1) > 1000000);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(launches_settle_on_weak_and_strong_devices),
                                       cmocka_unit_test(a_small_remainder_does_not_shrink_the_next_launch),
                                       cmocka_unit_test(a_stall_is_soon_forgotten)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
