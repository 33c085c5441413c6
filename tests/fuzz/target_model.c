#include "harness.h"
#include "targets.h"

#include "import/assimp/assimp.h"

bool fuzz_model(const uint8_t *data, size_t size) {
    harness_start();
    bool recognised = false;
    for (AssimpFormat format = 0; format < FORMAT_COUNT; format++) {
        Source source = {.data = data, .size = size};
        Error error;
        Bytes bytes;
        uint64_t triangles = 0;
        bool counted = assimp_count(&source, &(SceneFormat){.dialect = (int)format}, &triangles, &error);
        PROMISE((format != FORMAT_OBJ && format != FORMAT_STL) || triangles <= size / 2);
        PROMISE(source_load(&source, &bytes, &error));
        bool tidied = text_tidy(&bytes, format, &error);
        PROMISE(!tidied || bytes.data[bytes.size] == 0);
        free(bytes.data);
        recognised |= counted && tidied && triangles;
    }
    return recognised;
}
