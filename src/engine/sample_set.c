#include "engine/sample_set.h"

#include "base/memory.h"
#include "import/json.h"
#include "render/renderer.h"

uint32_t sample_set_first(const SampleSet *set) {
    return set->range_count ? set->ranges[0].first : set->base;
}

uint32_t sample_set_end(const SampleSet *set) {
    return set->range_count ? set->ranges[set->range_count - 1].end : set->base;
}

void sample_set_advance(SampleSet *set, uint32_t least, uint32_t most, uint32_t reach) {
    uint32_t end = MAX(sample_set_end(set), set->base + MIN(most, reach));
    if (!set->range_count && most)
        set->ranges[set->range_count++].first = set->base;
    if (set->range_count)
        set->ranges[set->range_count - 1].end = end;
    set->least = least;
    set->most = most;
}

// Ranges must come in the order of their first samples.
static bool range_append(SampleSet *set, SampleRange range, Error *error) {
    SampleRange *last = set->range_count ? &set->ranges[set->range_count - 1] : NULL;
    if (last && range.first < last->end)
        return FAIL(error,
                    "its samples %u to %u overlap those of another part; give each its own --sample-offset",
                    range.first, MIN(range.end, last->end) - 1);
    if (last && range.first == last->end)
        last->end = range.end;
    else if (set->range_count < SAMPLE_SET_MAX_RANGES)
        set->ranges[set->range_count++] = range;
    else
        return FAIL(error, "the samples have more than %d gaps", SAMPLE_SET_MAX_RANGES - 1);
    return true;
}

bool sample_set_merge(SampleSet *set, const SampleSet *other, Error *error) {
    SampleSet merged = {.least = set->least + other->least, .most = set->most + other->most};
    for (uint32_t a = 0, b = 0; a < set->range_count || b < other->range_count;) {
        bool own = b == other->range_count ||
                   (a < set->range_count && set->ranges[a].first < other->ranges[b].first);
        if (!range_append(&merged, own ? set->ranges[a++] : other->ranges[b++], error))
            return false;
    }
    merged.base = sample_set_end(&merged) - merged.least;
    *set = merged;
    return true;
}

char *sample_set_format(const SampleSet *set, Error *error) {
    json_t *ranges = json_array();
    bool ok = true;
    for (uint32_t i = 0; ok && i < set->range_count; i++) {
        const SampleRange *range = &set->ranges[i];
        ok = json_array_append_new(ranges, json_pack("[ii]", (int)range->first, (int)range->end)) == 0;
    }
    json_t *object = json_pack("{si si si so}", "least", (int)set->least, "most", (int)set->most, "base",
                               (int)set->base, "ranges", ranges);
    char *text = json_print(ok ? object : NULL, error);
    json_decref(object);
    return text;
}

static bool pair_valid(json_int_t low, json_int_t high) {
    return low >= 0 && low <= high && high <= RENDER_MAX_SAMPLES;
}

// -1 if there is none. json_unpack allocates for objects, and would report running out as a bad value.
static json_int_t member_count(const json_t *object, const char *key) {
    const json_t *member = json_object_get(object, key);
    return json_is_integer(member) ? json_integer_value(member) : -1;
}

static bool object_unpack(const json_t *object, SampleSet *set, Error *error) {
    json_int_t least = member_count(object, "least"), most = member_count(object, "most"),
               base = member_count(object, "base"), first, end, total = 0;
    const json_t *ranges = json_object_get(object, "ranges");
    if (!pair_valid(least, most) || !pair_valid(base, base))
        return false;
    *set = (SampleSet){.least = (uint32_t)least, .most = (uint32_t)most, .base = (uint32_t)base};
    for (size_t i = 0; i < json_array_size(ranges); i++) {
        if (json_unpack(json_array_get(ranges, i), "[II]", &first, &end) || !pair_valid(first, end) ||
            first == end || !range_append(set, (SampleRange){(uint32_t)first, (uint32_t)end}, error))
            return false;
        total += end - first;
    }
    return least > 0 && most <= total && base + least <= sample_set_end(set) &&
           sample_set_end(set) <= base + most;
}

bool sample_set_parse(const char *text, SampleSet *set, Error *error) {
    json_t *object = json_parse(text, 0, error);
    if (!object && error->out_of_memory)
        return false;
    bool ok = object_unpack(object, set, error);
    json_decref(object);
    return ok || FAIL(error, "its list of samples is damaged");
}
