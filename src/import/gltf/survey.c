#include "import/gltf/gltf.h"

#include "base/memory.h"
#include "platform/input_limits.h"

#include <string.h>

enum { PIECE_BYTES = 1 << 16 };
enum { BYTES_A_VALUE = 250 }; // Jansson's cost for an object

typedef struct Survey {
    uint64_t values, depth, deepest, nodes;
    bool in_string, escaped;
    uint64_t key; // the last eight bytes of the latest string of the top object
} Survey;

// Returns the place after the closing quote, or `end`.
static const char *string_follow(Survey *survey, const char *at, const char *end) {
    while (at < end && survey->in_string) {
        char letter = *at++;
        survey->in_string = survey->escaped || letter != '"';
        survey->escaped = !survey->escaped && letter == '\\';
        if (survey->depth == 1)
            survey->key = survey->key << 8 | (uint8_t)letter;
        else if (survey->in_string && !survey->escaped)
            at += strcspn(at, "\"\\");
    }
    return at;
}

// A zero lies at `end`.
static void piece_survey(Survey *survey, const char *at, const char *end) {
    const uint64_t nodes_key = 0x6e6f64657322; // nodes"
    while ((at = string_follow(survey, at, end)) < end) {
        if ((at += strcspn(at, "\"{}[],")) == end)
            return;
        char letter = *at++;
        if (letter == '"') {
            survey->in_string = true;
            survey->key = survey->depth == 1 ? 0 : survey->key;
        } else if (letter == '{' || letter == '[') {
            survey->nodes += survey->depth == 2 && survey->key == nodes_key;
            survey->values++, survey->depth++;
            survey->deepest = MAX(survey->deepest, survey->depth);
        } else if (letter == '}' || letter == ']') {
            survey->depth -= survey->depth > 0;
        } else {
            survey->values += letter == ',';
        }
    }
}

bool gltf_text_survey(Gltf *gltf, const Source *text) {
    Error *error = gltf->error;
    if (!limit_check(text->size, LIMIT_JSON_BYTES, "bytes of JSON", error))
        return false;
    Survey survey = {0};
    char piece[PIECE_BYTES + 1];
    for (uint64_t offset = 0; offset < text->size && survey.values <= LIMIT_JSON_VALUES;
         offset += PIECE_BYTES) {
        size_t size = MIN(text->size - offset, PIECE_BYTES);
        if (!source_read(text, offset, size, piece, error))
            return false;
        piece[size] = 0;
        piece_survey(&survey, piece, piece + size);
    }
    return limit_check(survey.deepest, LIMIT_JSON_DEPTH, "levels of JSON nesting", error) &&
           limit_check(survey.values, LIMIT_JSON_VALUES, "or more JSON values", error) &&
           limit_check(survey.nodes, LIMIT_NODES, "nodes", error) &&
           importer_plan(gltf->importer, (double)survey.values * BYTES_A_VALUE, "its JSON");
}
