#include "harness.h"
#include "targets.h"

#include "engine/sample_set.h"
#include "engine/signature.h"
#include "import/json.h"

#include <string.h>

// What is read can be written and read again, merged with a later sample, and traced on.
static void samples_check(const SampleSet *set) {
    Error error;
    SampleSet again;
    char *text = sample_set_format(set, &error);
    PROMISE(text && sample_set_parse(text, &again, &error) && memcmp(set, &again, sizeof again) == 0);
    free(text);
    uint32_t end = sample_set_end(set);
    PROMISE(set->least && set->least <= set->most && end <= RENDER_MAX_SAMPLES);
    PROMISE(!sample_set_merge(&again, set, &error));
    PROMISE(sample_set_merge(&again, &(SampleSet){1, 1, end, 1, {{end, end + 1}}}, &error));
    PROMISE(again.base + again.least == end + 1);
    sample_set_advance(&again, again.least + 1, again.most + 1, again.most + 1);
}

static void signature_check(json_t *signature) {
    Error error;
    json_t *other = json_pack("{ss ss ss}", "scene", "checksum 0", "scene name", "a", "--seed", "0");
    PROMISE(other && (signature_match(signature, other, &error) || strstr(error.message, "it was rendered")));
    signature_match(other, signature, &error);
    json_decref(other);
}

bool fuzz_record(const uint8_t *data, size_t size) {
    harness_start();
    Error error;
    char *text = strndup((const char *)data, size);
    PROMISE(text);
    SampleSet samples;
    bool is_samples = sample_set_parse(text, &samples, &error);
    if (is_samples)
        samples_check(&samples);
    json_t *signature = json_parse(text, 0, &error);
    bool is_signature = json_is_object(signature);
    if (is_signature)
        signature_check(signature);
    json_decref(signature);
    free(text);
    return is_samples || is_signature;
}
