// libFuzzer's entry points for the function that FUZZ_TARGET names.
#include "mutate.h"
#include "targets.h"

#ifndef FUZZ_TARGET
#define FUZZ_TARGET fuzz_gltf
#endif

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FUZZ_TARGET(data, size);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    size_t changed = seed % 4 ? mutate_json(data, size, capacity, seed) : 0;
    return changed ? changed : LLVMFuzzerMutate(data, size, capacity);
}
