// Replays the fuzzers' seeds and past findings, and then seeded mutations of each.
#include "check.h"

#include "base/memory.h"
#include "image/exr.h"
#include "mutate.h"
#include "platform/file.h"
#include "targets.h"

#include <glob.h>
#include <string.h>

enum { MUTATIONS = 300, CAPACITY = 1 << 16 };

typedef bool Target(const uint8_t *data, size_t size);

typedef struct Tally {
    size_t accepted, refused;
} Tally;

static void mutations_run(Target *target, Bytes original, Tally *tally) {
    static uint8_t changed[CAPACITY];
    Error error;
    for (unsigned seed = 0; seed < MUTATIONS; seed++) {
        memcpy(changed, original.data, original.size);
        size_t size = seed % 4 ? mutate_json(changed, original.size, CAPACITY, seed) : 0;
        size = size ? size : mutate_bytes(changed, original.size, seed);
        uint8_t *exact = memory_copy(changed, size, 1, &error); // so that reading past the end is seen
        require_ok(exact);
        ++*(target(exact, size) ? &tally->accepted : &tally->refused);
        free(exact);
    }
}

static void folder_run(Target *target, const char *pattern) {
    glob_t files;
    require(glob(pattern, 0, NULL, &files) == 0, "nothing matches %s", pattern);
    Tally tally = {0};
    for (size_t i = 0; i < files.gl_pathc; i++) {
        Bytes bytes;
        Error error;
        require_ok(file_read(files.gl_pathv[i], CAPACITY, &bytes, &error));
        bool accepted = target(bytes.data, bytes.size);
        require(accepted || !strstr(files.gl_pathv[i], "/seed-"), "%s is refused", files.gl_pathv[i]);
        mutations_run(target, bytes, &tally);
        free(bytes.data);
    }
    globfree(&files);
    require(10 * MIN(tally.accepted, tally.refused) > tally.accepted + tally.refused,
            "the mutations test little: %zu accepted, %zu refused", tally.accepted, tally.refused);
}

static void scenes_keep_their_promises(void **state) {
    (void)state;
    folder_run(fuzz_gltf, "gltf/*");
}

static void pictures_keep_their_promises(void **state) {
    (void)state;
    folder_run(fuzz_picture, "picture/*");
}

static void models_keep_their_promises(void **state) {
    (void)state;
    folder_run(fuzz_model, "model/*");
}

static void exr_files_keep_their_promises(void **state) {
    (void)state;
    if (!exr_available(&(Error){0}))
        skip();
    folder_run(fuzz_exr, "exr/*");
}

static void records_keep_their_promises(void **state) {
    (void)state;
    folder_run(fuzz_record, "record/*");
}

static void options_keep_their_promises(void **state) {
    (void)state;
    folder_run(fuzz_options, "options/*");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scenes_keep_their_promises),  cmocka_unit_test(pictures_keep_their_promises),
        cmocka_unit_test(models_keep_their_promises),  cmocka_unit_test(exr_files_keep_their_promises),
        cmocka_unit_test(records_keep_their_promises), cmocka_unit_test(options_keep_their_promises)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
