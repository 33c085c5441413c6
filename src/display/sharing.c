#include "display/sharing.h"

#include "compute/launch.h"
#include "compute/program.h"
#include "display/gl_context.h"
#include "platform/task.h"

#include <stdlib.h>

extern const EmbeddedFile PROBE_FILES[];

enum { PROBE_SIDE = 8, PROBE_PIXELS = PROBE_SIDE * PROBE_SIDE };

static bool probe_write(void *context, Error *error) {
    Canvas *canvas = context;
    cl_program program =
        program_build(canvas->compute, &(ProgramSource){.entry = "probe.cl", .files = PROBE_FILES}, error);
    if (!program)
        return false;
    cl_kernel kernel = program_kernel(program, "probe", error);
    bool ok = kernel && canvas_acquire(canvas, error);
    if (ok) {
        ok = kernel_set_arguments(kernel, 0, &ARG_VALUE(canvas->image), 1, error) &&
             kernel_launch(canvas->compute, kernel, PROBE_PIXELS, PROBE_PIXELS, error);
        ok = canvas_release(canvas, error) && ok;
    }
    if (kernel)
        clReleaseKernel(kernel);
    clReleaseProgram(program);
    return ok;
}

// The window draws on a thread that has no OpenGL context, so the probe must work on one too.
static bool probe_write_on_thread(Canvas *canvas, Error *error) {
    Task task;
    task_start(&task, probe_write, canvas);
    return task_finish(&task, true, error);
}

static bool probe_verify(const Canvas *canvas, Error *error) {
    uint8_t pixels[PROBE_PIXELS][4] = {0};
    if (!canvas_read(canvas, pixels[0], error))
        return false;
    for (int i = 0; i < PROBE_PIXELS; i++) {
        const int written[4] = {i, 64, 128, 255};
        for (int channel = 0; channel < 4; channel++)
            if (abs(pixels[i][channel] - written[channel]) > 1)
                return FAIL(error, "a kernel's pixels did not arrive in the texture");
    }
    return true;
}

bool sharing_connect(Canvas *canvas, const Device *device, Error *error) {
    cl_context_properties properties[GL_CONTEXT_PROPERTY_COUNT];
    const char *api = gl_context_properties(properties);
    if (!api)
        return FAIL(error, "the OpenGL context is not of a kind that OpenCL knows");
    *canvas = (Canvas){.compute = compute_create(device, properties, error), .shared = true};
    bool works = canvas->compute && canvas_resize(canvas, PROBE_SIDE, PROBE_SIDE, error) &&
                 probe_write_on_thread(canvas, error) && probe_verify(canvas, error);
    canvas_free(canvas);
    if (!works && !canvas->stuck) {
        compute_destroy(&canvas->compute);
        canvas->shared = false;
        glGetError(); // whatever the driver's attempt left
        error_prefix(error, "%s cannot share a texture with %s through %s", device->name,
                     (const char *)glGetString(GL_RENDERER), api);
    }
    return works;
}
