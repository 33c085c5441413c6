// Sample sets, merging and the cut into tiles.
#include "check.h"

#include "base/memory.h"
#include "engine/tiles.h"

#include <string.h>

static SampleSet run_of(uint32_t first, uint32_t count) {
    SampleSet set = {.base = first};
    sample_set_advance(&set, count, count, count);
    return set;
}

static bool run_merge(SampleSet *set, uint32_t first, uint32_t count, Error *error) {
    SampleSet run = run_of(first, count);
    return sample_set_merge(set, &run, error);
}

static void test_gaps_are_kept_and_overlaps_refused(void **state) {
    (void)state;
    Error error;
    SampleSet set = run_of(20, 10);
    require_ok(run_merge(&set, 0, 10, &error));
    assert_true(set.range_count == 2 && set.least == 20);
    assert_int_equal(set.base + set.least, 30); // tracing would go on after the last sample
    assert_false(run_merge(&set, 9, 5, &error));
    assert_non_null(strstr(error.message, "9 to 9"));
    assert_false(run_merge(&set, 10, 11, &error));
    require_ok(run_merge(&set, 10, 10, &error));
    assert_true(set.range_count == 1 && set.least == 30 && set.base == 0);
}

static void test_sets_survive_text_and_damage_is_refused(void **state) {
    (void)state;
    Error error;
    SampleSet set = run_of(100, 4), parsed;
    require_ok(run_merge(&set, 7, 3, &error));
    char *text = sample_set_format(&set, &error);
    require_ok(text);
    require_ok(sample_set_parse(text, &parsed, &error));
    free(text);
    assert_memory_equal(&set, &parsed, sizeof set);
    const char *damaged[] = {
        "",
        "[]",
        "{\"least\":0,\"most\":0,\"base\":0,\"ranges\":[]}",
        "{\"least\":4,\"most\":4,\"base\":0,\"ranges\":[[0,2]]}",
        "{\"least\":4,\"most\":4,\"base\":0,\"ranges\":[[0,4],[2,6]]}",
        "{\"least\":4,\"most\":4,\"base\":0,\"ranges\":[[8,12]]}",
        "{\"least\":4,\"most\":4,\"base\":-1,\"ranges\":[[-1,3]]}",
        "{\"least\":4,\"most\":4,\"base\":4294967296,\"ranges\":[[4294967296,4294967300]]}",
    };
    for (size_t i = 0; i < COUNT_OF(damaged); i++)
        require(!sample_set_parse(damaged[i], &parsed, &error), "%s was accepted", damaged[i]);
}

static HostFilm pixel_of(float value, uint32_t first, uint32_t count, uint32_t passes) {
    HostFilm film = {.width = 1, .height = 1, .samples = run_of(first, count)};
    Error error;
    require_ok(host_film_allocate(&film, passes, &error));
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        for (unsigned i = 0; film.passes[pass] && i < pass_channels(pass); i++)
            film.passes[pass][i] = value;
    return film;
}

static void test_merge_weights_by_samples(void **state) {
    (void)state;
    Error error;
    HostFilm film = pixel_of(1, 10, 30, PASSES_COLOR | PASSES_GUIDES | PASSES_CENTRE);
    HostFilm part = pixel_of(5, 0, 10, PASSES_COLOR | 1 << PASS_ID);
    require_ok(host_film_merge(&film, &part, &error));
    require_near(film.passes[PASS_COLOR][2], 2, 1e-6);
    require_near(film.passes[PASS_ID][0], 5, 0);
    assert_null(film.passes[PASS_ALBEDO]);
    host_film_free(&film);
    host_film_free(&part);

    // Here each value is also the pixel's own count.
    film = pixel_of(2, 0, 8, PASSES_COLOR | PASSES_STATISTICS);
    part = pixel_of(6, 8, 8, PASSES_COLOR | PASSES_STATISTICS);
    require_ok(host_film_merge(&film, &part, &error));
    require_near(film.passes[PASS_COLOR][0], 5, 1e-6);
    require_near(film.passes[PASS_STATISTICS][0], 8, 0);
    host_film_free(&film);
    host_film_free(&part);
}

static void test_tiles_fit_and_cover_the_picture(void **state) {
    (void)state;
    const uint64_t rooms[] = {5000, 16384, 1000000, (1 << 28) - 1, 1 << 28};
    for (size_t i = 0; i < COUNT_OF(rooms); i++) {
        Tiler tiler = {.settings = {.width = 16384, .height = 16384}};
        tiler_cut(&tiler, 0, rooms[i]);
        uint64_t covered = 0;
        for (size_t t = 0; t < tiler_count(&tiler); t++) {
            Region tile = tiler_region(&tiler, t);
            assert_true((uint64_t)tile.width * tile.height <= rooms[i]);
            assert_true(tile.x + tile.width <= 16384 && tile.y + tile.height <= 16384);
            covered += (uint64_t)tile.width * tile.height;
        }
        assert_int_equal(covered, 1 << 28);
        assert_int_equal(tiler_count(&tiler) == 1, rooms[i] == 1 << 28);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_gaps_are_kept_and_overlaps_refused),
        cmocka_unit_test(test_sets_survive_text_and_damage_is_refused),
        cmocka_unit_test(test_merge_weights_by_samples),
        cmocka_unit_test(test_tiles_fit_and_cover_the_picture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
