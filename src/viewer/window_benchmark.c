#include "app/benchmark.h"
#include "platform/clock.h"
#include "viewer/open.h"
#include "viewer/viewer.h"

typedef struct Bench {
    const Options *options;
    Display *display;
    uint32_t window_size[2];
    double swap_seconds; // with the other calls that wait for the display server
} Bench;

static Compute *display_connect(void *context, Error *error) {
    Bench *bench = context;
    if (!(bench->display = viewer_display_open(bench->options, false, error)))
        return NULL;
    glfwSetWindowTitle(bench->display->window, "pinhole - benchmark");
    glfwShowWindow(bench->display->window);
    return bench->display->compute;
}

// The film has the full --size, even where the screen is too small for such a window.
static bool frame_show(void *context, Resolver *resolver, const Renderer *renderer, const Look *look,
                       double *present_seconds, Error *error) {
    Bench *bench = context;
    Display *display = bench->display;
    double start = clock_seconds(), resolve_seconds;
    if (!canvas_draw(&display->canvas, resolver, renderer, look, bench->options->size, &resolve_seconds,
                     error))
        return false;
    display_draw(display, bench->window_size);

    double swap_start = clock_seconds();
    glfwSwapBuffers(display->window);
    glFinish(); // or the swap would be charged to the next frame's trace
    glfwPollEvents();
    window_size(display->window, bench->window_size);
    double end = clock_seconds();
    bench->swap_seconds = end - swap_start;
    *present_seconds = end - start - resolve_seconds;
    return !glfwWindowShouldClose(display->window) ||
           FAIL(error, "the window was closed during the benchmark");
}

json_t *viewer_benchmark(const Options *options, Error *error) {
    Bench bench = {.options = options, .window_size = {options->size[0], options->size[1]}};
    StageRequest request = {.options = options,
                            .compute_get = display_connect,
                            .context = &bench,
                            .guides = stage_denoises(options),
                            .resolver = true};
    Stage stage;
    json_t *results = NULL;
    if (stage_load(&stage, &request, error)) {
        display_report_fallback(bench.display);
        BenchmarkTarget target = {display_interop(bench.display), frame_show, &bench, &bench.swap_seconds};
        results = benchmark_measure(options, bench.display->compute, &stage, &target, error);
    }
    stage_free(&stage);
    display_close(&bench.display);
    return results;
}
