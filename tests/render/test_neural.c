// The neural denoiser on films that no command line can make: broken ones, and those of a small device.
#include "base/memory.h"
#include "render/renderer_internal.h"
#include "render/rig.h"

#include <string.h>

typedef struct Bench {
    Scene scene;
    Shot shot;
    RenderSettings view;
    Resolver *resolver;
    size_t pixels;
    float *passes[PASS_COUNT];
} Bench;

static Bench bench_create(uint32_t width, uint32_t height, uint32_t samples) {
    Bench bench = {.view = view_from((Point){0.3f, 0.2f, 4}, (Point){0}, 2),
                   .pixels = (size_t)width * height};
    add_wall(&bench.scene, matte(0.5f), -0.5f, 99);
    add_sphere(&bench.scene, matte(0.8f), (Point){0}, 0.5f, 12);
    bench.shot = shot_create(&bench.scene, "studio", INTEGRATOR_AUTO);
    bench.view.width = width;
    bench.view.height = height;
    bench.view.bounces = 2;
    bench.view.guides = bench.view.neural = true;
    free(shot_render(&bench.shot, &bench.view, samples));
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        bench.passes[pass] = shot_pass(&bench.shot, &bench.view, pass);
    Error error;
    require_ok((bench.resolver = resolver_create(compute, NULL, &error)) &&
               resolver_add_neural(bench.resolver, NULL, &error));
    assert_int_equal(resolver_denoiser(bench.resolver, DENOISER_NEURAL), DENOISER_NEURAL);
    return bench;
}

static void bench_free(Bench *bench) {
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        free(bench->passes[pass]);
    resolver_destroy(&bench->resolver);
    shot_free(&bench->shot);
    scene_free(&bench->scene);
}

// Denoises the bench's passes, with history from the call before or without.
static float *denoised(Bench *bench, bool with_history) {
    Renderer *renderer = bench->shot.renderer;
    float *pixels = new_floats(4 * bench->pixels);
    Error error;
    if (!with_history)
        resolver_forget(bench->resolver, DENOISER_NEURAL);
    bench->view.seed++;
    require_ok(renderer_restart(renderer, &bench->shot.inputs, &bench->view, &error) &&
               renderer_restore(renderer, (const float *const *)bench->passes, 1, &error) &&
               resolver_denoise(bench->resolver, renderer, DENOISER_NEURAL, &error) &&
               resolver_read_denoised(bench->resolver, pixels, &error));
    return pixels;
}

static void a_broken_pixel_never_spreads(void **state) {
    (void)state;
    const size_t broken = 20 * 64 + 9;
    const float values[] = {NAN, INFINITY, -INFINITY, 3e38f, 1e15f, 1e7f, -1e7f};
    Bench bench = bench_create(64, 64, 8);
    float *clean = denoised(&bench, false);
    for (Pass pass = 0; pass < PASS_COUNT; pass++) {
        if (PASSES[pass].group == PASS_GROUP_CENTRE)
            continue;
        size_t skipped = pass == PASS_STATISTICS; // a wrong count is refused
        size_t count = MIN(pass_channels(pass), 3) - skipped;
        float *pixel = bench.passes[pass] + broken * pass_channels(pass) + skipped, kept[4];
        memcpy(kept, pixel, count * sizeof(float));
        for (size_t v = 0; v < COUNT_OF(values); v++) {
            for (size_t channel = 0; channel < count; channel++)
                pixel[channel] = values[v];
            float *now = denoised(&bench, false);
            memcpy(pixel, kept, count * sizeof(float));
            float *next = denoised(&bench, true);
            for (size_t i = 0; i < 4 * bench.pixels; i++) {
                bool beside = abs((int)(i / 4 % 64) - 9) <= 2 && abs((int)(i / 4 / 64) - 20) <= 2;
                double allowed = (beside ? 0.5 : 0.1) * clean[i] + 0.01;
                require(isfinite(now[i]) && (i / 4 == broken || fabsf(now[i] - clean[i]) < allowed),
                        "%g in pass %d makes value %zu %g, not %g", values[v], pass, i, now[i], clean[i]);
                require(next[i] < 2 * clean[i] + 0.1, "%g in pass %d lives on as %g", values[v], pass,
                        next[i]);
            }
            free(now);
            free(next);
        }
    }
    free(clean);
    bench_free(&bench);
}

static double light_of(const Bench *bench, const float *pixels) {
    double sum = 0;
    for (size_t i = 0; i < bench->pixels; i++)
        sum += 0.2126 * pixels[4 * i] + 0.7152 * pixels[4 * i + 1] + 0.0722 * pixels[4 * i + 2];
    return sum;
}

// Each is one of the pixel's 64 samples, and together they hold a twentieth of the light.
static void the_light_of_fireflies_is_kept_and_they_are_not(void **state) {
    (void)state;
    enum { SAMPLES = 64, SIDE = 192, APART = 467, FIREFLIES = SIDE * SIDE / APART };
    Bench bench = bench_create(SIDE, SIDE, SAMPLES);
    float *clean = denoised(&bench, false);
    float each = (float)(light_of(&bench, clean) / 20 / (double)FIREFLIES);
    for (size_t i = APART; i < bench.pixels; i += APART) {
        for (size_t channel = 4 * i; channel < 4 * i + 3; channel++) {
            bench.passes[PASS_COLOR][channel] += each;
            bench.passes[PASS_INDIRECT][channel] += each;
        }
        bench.passes[PASS_STATISTICS][2 * i + 1] += SAMPLES * each * each;
        bench.passes[PASS_INDIRECT][4 * i + 3] += SAMPLES * each * each;
    }
    float *pixels = denoised(&bench, false);
    require_near(light_of(&bench, pixels) / light_of(&bench, bench.passes[PASS_COLOR]), 1, 0.005);
    for (size_t i = APART; i < bench.pixels; i += APART)
        require_near(pixels[4 * i + 1], clean[4 * i + 1], 0.02 * each);
    free(clean);
    free(pixels);
    bench_free(&bench);
}

static void a_small_device_works_in_tiles_and_changes_no_bit(void **state) {
    (void)state;
    Bench bench = bench_create(1200, 40, 1);
    float *whole = denoised(&bench, false);
    Device roomy = compute->device;
    compute->device.max_buffer_bytes = (uint64_t)800 * 64 * 64;
    for (int i = 0; i < SCRATCH_BUFFERS; i++)
        buffer_free(&compute->scratch[i]);
    float *tiled = denoised(&bench, false);
    compute->device = roomy;
    assert_memory_equal(whole, tiled, 4 * sizeof(float) * bench.pixels);
    free(whole);
    free(tiled);
    bench_free(&bench);
}

static bool count_down(void *looks_left) {
    return --*(int *)looks_left < 0;
}

static void it_can_be_interrupted_anywhere_and_run_in_slices(void **state) {
    (void)state;
    Bench bench = bench_create(330, 130, 1);
    float *expected = denoised(&bench, false), *sliced = new_floats(4 * bench.pixels);
    Error error;
    int looks_left, looks = 0;
    compute->interrupt = count_down;
    compute->interrupt_context = &looks_left;
    do
        looks_left = looks += 13;
    while (!resolver_denoise(bench.resolver, bench.shot.renderer, DENOISER_NEURAL, &error) && looks_left < 0);
    compute->interrupt = NULL;
    require_ok(resolver_read_denoised(bench.resolver, sliced, &error));
    assert_true(looks > 40);
    assert_memory_equal(expected, sliced, 4 * sizeof(float) * bench.pixels);
    free(expected);
    free(sliced);
    bench_free(&bench);
}

// The same means, claimed for ever more samples.
static void the_result_converges_to_the_film(void **state) {
    (void)state;
    Bench bench = bench_create(32, 32, 16);
    double change = INFINITY;
    for (uint32_t samples = 16; samples <= 1 << 20; samples *= 256) {
        for (size_t i = 0; i < bench.pixels; i++)
            bench.passes[PASS_STATISTICS][2 * i] = (float)samples;
        float *pixels = denoised(&bench, false);
        double sum = 0;
        for (size_t i = 0; i < 4 * bench.pixels; i++)
            sum += fabsf(pixels[i] - bench.passes[PASS_COLOR][i]) / (double)bench.pixels;
        require(sum < 0.7 * change, "at %u samples it changes pixels by %g, after %g", samples, sum, change);
        change = sum;
        free(pixels);
    }
    require_near(change, 0, 1e-6);
    bench_free(&bench);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_broken_pixel_never_spreads),
                                       cmocka_unit_test(the_light_of_fireflies_is_kept_and_they_are_not),
                                       cmocka_unit_test(a_small_device_works_in_tiles_and_changes_no_bit),
                                       cmocka_unit_test(it_can_be_interrupted_anywhere_and_run_in_slices),
                                       cmocka_unit_test(the_result_converges_to_the_film)};
    return cmocka_run_group_tests(tests, rig_open, rig_close);
}
