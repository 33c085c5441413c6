#include "private_cache.h"

#include "base/log.h"
#include "base/memory.h"
#include "compute/compiler_process.h"
#include "compute/download.h"
#include "compute/launch.h"
#include "compute/program.h"
#include "platform/file.h"
#include "platform/parallel.h"

#include <string.h>
#include <sys/stat.h>

static Compute *compute;

static cl_program build(const char *text, const char *options, Error *error) {
    const EmbeddedFile files[] = {{"test.cl", (const unsigned char *)text, strlen(text)},
                                  {"empty.h", (const unsigned char *)"\n\n\n", 3},
                                  {0}};
    return program_build(compute, &(ProgramSource){"test.cl", files, NULL, NULL, options}, error);
}

// Builds a kernel that writes multiples of FACTOR, and checks it at sizes that fit no work-group.
static void multiples_check(const char *options, cl_uint factor) {
    Error error;
    cl_program program = build("#ifdef GROUP\n"
                               "__attribute__((reqd_work_group_size(GROUP, 1, 1)))\n"
                               "#endif\n"
                               "kernel void fill(global uint *out, uint count) {\n"
                               "    uint i = get_global_id(0);\n"
                               "    if (i < count) out[i] = i * FACTOR;\n"
                               "}\n",
                               options, &error);
    require_ok(program);
    cl_kernel kernel = program_kernel(program, "fill", &error);
    require_ok(kernel);
    Buffer buffer = {0};
    cl_uint values[1001];
    require_ok(buffer_create(&buffer, compute, sizeof values, NULL, "values", &error));
    const size_t groups[] = {1, 64, 1 << 20};
    for (cl_uint i = 0, count = 0; i < COUNT_OF(groups); i++, count += 499) {
        require_ok(buffer_clear(&buffer, sizeof values, &error));
        KernelArgument arguments[] = {ARG_BUFFER(buffer), ARG_VALUE(count)};
        require_ok(kernel_set_arguments(kernel, arguments, 2, &error));
        require_ok(kernel_launch(compute, kernel, count, groups[i], &error));
        require_ok(buffer_read(&buffer, 0, sizeof values, values, &error));
        for (cl_uint j = 0; j < COUNT_OF(values); j++)
            assert_int_equal(values[j], j < count ? j * factor : 0);
    }
    buffer_free(&buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
}

static void launches_take_the_group_size_that_a_kernel_demands(void **state) {
    (void)state;
    multiples_check("-DFACTOR=7 -DGROUP=32", 7);
}

static ino_t file_identity(const char *path) {
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status.st_ino;
}

static void programs_are_cached_by_options_and_survive_damage(void **state) {
    (void)state;
    multiples_check("-DFACTOR=3", 3);
    glob_t entries = cache_home_list("*.kernel");
    assert_int_equal(entries.gl_pathc, 1);
    const char *entry = entries.gl_pathv[0];
    ino_t first = file_identity(entry);
    multiples_check("-DFACTOR=3", 3);
    assert_int_equal(file_identity(entry), first); // a rebuild would have replaced it
    multiples_check("-DFACTOR=5", 5);

    file_overwrite(entry, "not a binary at all", 19);
    ino_t damaged = file_identity(entry);
    multiples_check("-DFACTOR=3", 3);
    assert_int_not_equal(file_identity(entry), damaged);
    globfree(&entries);
}

static void pocl_generates_each_kernel_once(void **state) {
    (void)state;
    const char *scratch = getenv("POCL_CACHE_DIR");
    if (!strstr(compute->device.platform_name, "Portable") || !scratch || !strstr(scratch, cache_home)) {
        print_message("the device is not PoCL with a scratch folder\n");
        skip();
    }
    glob_t before = cache_home_list("*/*/*/fill/*/fill.so");
    multiples_check("-DFACTOR=7", 7);
    glob_t after = cache_home_list("*/*/*/fill/*/fill.so");
    assert_int_equal(after.gl_pathc, before.gl_pathc + 1);
    globfree(&before);
    globfree(&after);
}

static void build_task(void *context, size_t index) {
    Error error;
    char options[32];
    snprintf(options, sizeof options, "-DVALUE=%zu", index / 2); // pairs write the same cache entry
    cl_program program =
        build("kernel void set(global float *out) { *out = sin(out[VALUE]); }", options, &error);
    cl_kernel kernel = program ? program_kernel(program, "set", &error) : NULL;
    ((cl_kernel *)context)[index] = kernel;
    if (program)
        clReleaseProgram(program);
}

static void threads_can_build_at_once(void **state) {
    (void)state;
    cl_kernel kernels[6];
    parallel_for(COUNT_OF(kernels), build_task, kernels);
    for (size_t i = 0; i < COUNT_OF(kernels); i++)
        assert_int_equal(clReleaseKernel(kernels[i]), CL_SUCCESS);
}

static bool polls_run_out(void *context) {
    return (*(int *)context)-- == 0;
}

static void sliced_launches_are_whole_unless_interrupted(void **state) {
    (void)state;
    enum { ITEMS = 64 * 1100 };
    static cl_uint values[ITEMS];
    Error error;
    cl_program program =
        build("kernel void add(global uint *out) { out[get_global_id(0)]++; }", NULL, &error);
    require_ok(program);
    cl_kernel kernel = program_kernel(program, "add", &error);
    Buffer buffer = {0};
    require_ok(kernel && buffer_create(&buffer, compute, sizeof values, values, "values", &error) &&
               kernel_set_arguments(kernel, &ARG_BUFFER(buffer), 1, &error));
    int polls = 1000;
    compute->interrupt = polls_run_out;
    compute->interrupt_context = &polls;
    require_ok(kernel_launch(compute, kernel, ITEMS, 64, &error));
    polls = 1;
    assert_false(kernel_launch(compute, kernel, ITEMS, 64, &error));
    compute->interrupt = NULL;
    require_ok(buffer_read(&buffer, 0, sizeof values, values, &error));
    assert_true(values[0] == 2 && values[ITEMS - 1] == 1);
    for (int i = 1; i < ITEMS; i++)
        assert_in_range(values[i], 1, values[i - 1]);
    buffer_free(&buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
}

// Each item adds the size of the launch that it was in.
static void paced_launches_begin_with_one_slice_and_are_whole(void **state) {
    (void)state;
    enum { SLICE = 64 * 3, ITEMS = 64 * 50 };
    static cl_uint sizes[ITEMS];
    Error error;
    cl_program program = build(
        "kernel void add(global uint *out) { out[get_global_id(0)] += get_global_size(0); }", NULL, &error);
    require_ok(program);
    cl_kernel kernel = program_kernel(program, "add", &error);
    Buffer buffer = {0};
    require_ok(kernel && buffer_create(&buffer, compute, sizeof sizes, sizes, "sizes", &error) &&
               kernel_set_arguments(kernel, &ARG_BUFFER(buffer), 1, &error));
    const size_t paces[][2] = {{0, SLICE}, {10, SLICE + SLICE}, {100, ITEMS}}; // with its first launch
    for (size_t i = 0; i < COUNT_OF(paces); i++) {
        compute->pace.units = paces[i][0];
        require_ok(buffer_clear(&buffer, sizeof sizes, &error) &&
                   kernel_launch_paced(compute, kernel, ITEMS, 64, SLICE, 5, &error) &&
                   buffer_read(&buffer, 0, sizeof sizes, sizes, &error));
        assert_int_equal(sizes[0], paces[i][1]);
        assert_true(compute->pace.units > 0);
        for (size_t first = 0; first < ITEMS; first += sizes[first]) {
            assert_in_range(sizes[first], 1, ITEMS - first);
            for (size_t item = first; item < first + sizes[first]; item++)
                assert_int_equal(sizes[item], sizes[first]);
        }
    }
    buffer_free(&buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
}

static void a_failed_build_names_the_file_and_line(void **state) {
    (void)state;
    Error error;
    assert_null(build("#if 0\n#include \"empty.h\"\n#endif\nkernel void f(void) { oops; }\n", NULL, &error));
    require(strstr(error.message, "oops"), "%s", error.message);
    require(strstr(error.message, "test.cl:4"), "%s", error.message);
}

// The sizes make the pinned area grow, run out of pieces, and overflow. All come from one buffer, which is
// overwritten between them.
static void downloads_arrive_whole_and_in_their_places(void **state) {
    (void)state;
    enum { COUNT = 48, MOST = 35000003 };
    size_t sizes[COUNT] = {1, 0, 5000001, MOST, 7000003};
    for (size_t i = 5; i < COUNT; i++)
        sizes[i] = 10 * i;
    Error error;
    Buffer buffer = {0};
    uint8_t *pattern = memory_new(MOST + COUNT, 1, &error), *copies[COUNT];
    require_ok(pattern && buffer_create(&buffer, compute, MOST, NULL, "bytes", &error));
    for (size_t i = 0; i < MOST + COUNT; i++)
        pattern[i] = (uint8_t)(1 + i % 251);
    for (size_t i = 0; i < COUNT; i++)
        require_ok((copies[i] = memory_new(sizes[i] + 1, 1, &error)) &&
                   buffer_write(&buffer, 0, sizes[i], pattern + i, &error) &&
                   download_queue(&buffer, sizes[i], copies[i], &error));
    require_ok(downloads_finish(compute, true, NULL, &error));
    for (size_t i = 0; i < COUNT; i++) {
        require(memcmp(copies[i], pattern + i, sizes[i]) == 0 && !copies[i][sizes[i]], "download %zu differs",
                i);
        free(copies[i]);
    }
    uint8_t dropped = 0;
    require_ok(download_queue(&buffer, 1, &dropped, &error));
    assert_false(downloads_finish(compute, false, NULL, &error));
    require_ok(downloads_finish(compute, true, NULL, &error));
    assert_int_equal(dropped, 0);
    buffer_free(&buffer);
    free(pattern);
}

// Each download reuses the pinned area at once, and the last outlives it.
static void deliveries_are_not_overtaken(void **state) {
    (void)state;
    enum { COUNT = 6, SIZE = 1 << 24 };
    Error error;
    Buffer buffer = {0};
    Delivery *deliveries[COUNT] = {0};
    uint8_t *pattern = memory_new(SIZE + COUNT, 1, &error), *copies = memory_new(COUNT, SIZE, &error);
    require_ok(pattern && copies && buffer_create(&buffer, compute, SIZE, NULL, "bytes", &error));
    for (size_t i = 0; i < SIZE + COUNT; i++)
        pattern[i] = (uint8_t)(1 + i % 251);
    for (size_t i = 0; i < COUNT; i++)
        require_ok(buffer_write(&buffer, 0, SIZE, pattern + i, &error) &&
                   download_queue(&buffer, SIZE, copies + i * SIZE, &error) &&
                   downloads_finish(compute, true, &deliveries[i], &error));
    downloads_free(compute);
    for (size_t i = 0; i < COUNT; i++) {
        require_ok(deliveries[i] && delivery_wait(deliveries[i], &error));
        delivery_destroy(&deliveries[i]);
        require(!deliveries[i] && memcmp(copies + i * SIZE, pattern + i, SIZE) == 0, "delivery %zu differs",
                i);
    }
    buffer_free(&buffer);
    free(copies);
    free(pattern);
}

static void buffers_are_copied_counted_and_limited(void **state) {
    (void)state;
    Error error;
    Buffer a = {0}, b = {0};
    char text[8];
    require_ok(buffer_create(&a, compute, 8, "pinhole", "a", &error));
    require_ok(buffer_create(&b, compute, 0, NULL, "b", &error));
    require_ok(buffer_create(&b, compute, 16, NULL, "b", &error));
    assert_int_equal(compute->allocated_bytes, 24);
    require_ok(buffer_write(&a, 3, 1, "p", &error) && buffer_copy(&a, &b, 8, &error));
    require_ok(buffer_read(&b, 0, 8, text, &error));
    assert_string_equal(text, "pinpole");
    assert_false(buffer_create(&b, compute, compute->device.max_buffer_bytes + 1, NULL, "the film", &error));
    assert_non_null(strstr(error.message, "the film"));
    compute->device.memory_bytes = 100;
    assert_false(buffer_create(&b, compute, 96, NULL, "b", &error));
    buffer_free(&a);
    assert_int_equal(compute->allocated_bytes, 0);
}

static void devices_are_chosen_by_index_kind_and_name(void **state) {
    (void)state;
    Error error;
    Device devices[] = {{.name = "GeForce RTX 4090", .is_gpu = true}, {.name = "Xeon 5"}};
    DeviceList list = {.devices = devices, .count = 2};
    const char *choices[] = {NULL, "1", "gpu", "CPU", "4090", "xeon"};
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        assert_ptr_equal(device_list_choose(&list, choices[i], &error), &devices[i % 2]);
    assert_null(device_list_choose(&list, "5", &error));
    assert_null(device_list_choose(&list, "radeon", &error));
    assert_non_null(strstr(error.message, "1 (Xeon 5)"));
}

// This comes last, since the compiler stays stopped.
static void the_worker_compiles_for_pocl_until_it_is_stopped(void **state) {
    if (!strstr(compute->device.platform_name, "Portable"))
        skip();
    compiler_process_start();
    Error error;
    Bytes binary;
    const char *text = "kernel void nothing(void) {}";
    assert_int_equal(compiler_process_build(&compute->device, text, "", &binary, &error), COMPILER_BUILT);
    free(binary.data);
    cl_program program = build("kernel void other(void) {}", NULL, &error);
    cl_kernel kernel = program ? program_kernel(program, "other", &error) : NULL;
    require_ok(kernel && kernel_launch(compute, kernel, 1, 1, &error) && compute_finish(compute, &error));
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    a_failed_build_names_the_file_and_line(state);
    compiler_process_stop();
    assert_null(build(text, NULL, &error));
    assert_non_null(strstr(error.message, "the compiler was stopped"));
}

int main(void) {
    cache_home_create();
    LogSink sink = log_sink_stderr(LOG_DETAIL);
    log_sink_use(&sink);
    Error error;
    DeviceList list;
    require_ok(device_list_create(&list, &error));
    compute = compute_create(list.devices, NULL, &error);
    require_ok(compute);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(programs_are_cached_by_options_and_survive_damage),
        cmocka_unit_test(pocl_generates_each_kernel_once),
        cmocka_unit_test(threads_can_build_at_once),
        cmocka_unit_test(launches_take_the_group_size_that_a_kernel_demands),
        cmocka_unit_test(sliced_launches_are_whole_unless_interrupted),
        cmocka_unit_test(paced_launches_begin_with_one_slice_and_are_whole),
        cmocka_unit_test(a_failed_build_names_the_file_and_line),
        cmocka_unit_test(downloads_arrive_whole_and_in_their_places),
        cmocka_unit_test(deliveries_are_not_overtaken),
        cmocka_unit_test(buffers_are_copied_counted_and_limited),
        cmocka_unit_test(devices_are_chosen_by_index_kind_and_name),
        cmocka_unit_test(the_worker_compiles_for_pocl_until_it_is_stopped),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    compute_destroy(&compute);
    device_list_free(&list);
    return failures;
}
