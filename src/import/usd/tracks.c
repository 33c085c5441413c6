// Turns time samples into the tracks of one animation.
#include "import/usd/reader.h"

#include "base/memory.h"
#include "base/sort.h"
#include "import/allowance.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_FRAME_RATE = 24, MOST_FRAMES = 1 << 14 }; // of the keys that `every_frame` adds

static const uint32_t PARTS[] = {NODE_TRANSLATION, NODE_ROTATION, NODE_SCALE, NODE_WEIGHTS};

Numbers times_join(Numbers first, Numbers second) {
    double *times = stage_scratch(first.count + second.count, sizeof *times);
    for (size_t i = 0; i < first.count + second.count; i++)
        times[i] = i < first.count ? first.values[i] : second.values[i - first.count];
    return (Numbers){times, first.count + second.count, 1};
}

Numbers key_times(const Reader *reader, Numbers samples, bool every_frame) {
    const StageInfo *info = &reader->info;
    double first = INFINITY, last = -INFINITY;
    for (size_t i = 0; i < samples.count; i++)
        first = fmin(first, samples.values[i]), last = fmax(last, samples.values[i]);
    first = fmax(first, info->start), last = fmin(last, info->end);
    if (!(last > first && isfinite(last - first)))
        return (Numbers){0};
    double step = fmax(info->codes_per_second / fmax(info->frames_per_second, LEAST_FRAME_RATE),
                       (last - first) / MOST_FRAMES);
    size_t frames = every_frame ? (size_t)((last - first) / step) : 0, count = 0;
    double *times = stage_scratch(samples.count + frames + 2, sizeof *times);
    for (size_t i = 0; i <= frames; i++)
        times[count++] = fmin(first + (double)i * step, last);
    for (size_t i = 0; i < samples.count; i++)
        if (samples.values[i] > first && samples.values[i] < last)
            times[count++] = samples.values[i];
    times[count++] = last;
    doubles_sort(times, count);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++)
        if (times[i] > times[kept - 1])
            times[kept++] = times[i];
    allowance_add(4 * kept);
    return (Numbers){times, kept, 1};
}

bool track_add(Reader *reader, uint32_t target, uint32_t width, Numbers times, const float *keys,
               size_t stride, Interpolation interpolation) {
    bool changes = false;
    for (size_t i = 0; i < times.count * width; i++)
        changes |= keys[i / width * stride + i % width] != keys[i % width];
    if (!changes)
        return true;
    Scene *scene = reader->scene;
    Error *error = reader->error;
    if (!scene->animation_count && !ARRAY_PUSH(scene->animations, scene->animation_count, error))
        return false;
    Animation *animation = scene->animations;
    AnimationTrack *track = ARRAY_PUSH(animation->tracks, animation->track_count, error);
    if (!track || !importer_plan(reader->importer, 4.0 * (width + 1) * (double)times.count, "animation"))
        return false;
    *track = (AnimationTrack){.target = target,
                              .width = width,
                              .key_count = (uint32_t)times.count,
                              .is_rotation = width == 4,
                              .interpolation = interpolation};
    if (!(track->times = memory_new(times.count, sizeof(float), error)) ||
        !(track->keys = memory_new(times.count, width * sizeof(float), error)))
        return false;
    const StageInfo *info = &reader->info;
    for (size_t k = 0; k < times.count; k++) {
        track->times[k] = (float)((times.values[k] - info->start) / info->codes_per_second);
        memcpy(track->keys + k * width, keys + k * stride, width * sizeof(float));
    }
    float whole = isfinite(info->end) ? (float)((info->end - info->start) / info->codes_per_second) : 0;
    animation->duration = fmaxf(fmaxf(animation->duration, whole), track->times[times.count - 1]);
    return true;
}

// Copies one of the arrays to items that lie `stride` floats apart, if it has the right size.
static bool array_sample(const NodeArrays *arrays, int part, double time, float *items, size_t stride) {
    size_t mark = stage_mark(), width = PARTS[part + 1] - PARTS[part];
    Numbers numbers = attribute_numbers(arrays->prim, arrays->names[part], time);
    bool fits = numbers.count == arrays->count && numbers.width == width;
    for (size_t i = 0; fits && i < arrays->count * width; i++)
        items[i / width * stride + i % width] = (float)numbers.values[i];
    stage_release(mark);
    return fits;
}

float *node_arrays_rest(const Reader *reader, const NodeArrays *arrays) {
    float *rest = stage_scratch(arrays->count, sizeof NODE_IDENTITY);
    for (size_t i = 0; i < arrays->count; i++)
        memcpy(rest + i * NODE_WEIGHTS, NODE_IDENTITY, sizeof NODE_IDENTITY);
    for (int part = 0; part < 3; part++)
        array_sample(arrays, part, reader->info.start, rest + PARTS[part], NODE_WEIGHTS);
    return rest;
}

bool node_arrays_animate(Reader *reader, const NodeArrays *arrays, const uint32_t *nodes) {
    bool ok = true;
    for (int part = 0; ok && part < 3; part++) {
        Numbers times = key_times(reader, attribute_times(arrays->prim, arrays->names[part]), false);
        uint32_t width = PARTS[part + 1] - PARTS[part];
        size_t stride = arrays->count * width;
        allowance_add(times.count * arrays->count);
        float *keys = stage_scratch(times.count, stride * sizeof *keys);
        bool fits = true;
        for (size_t k = 0; fits && k < times.count; k++)
            fits = array_sample(arrays, part, times.values[k], keys + k * stride, width);
        if (!fits)
            ok = omit(reader, arrays->prim, "%s change in number, so they stay as at the start",
                      arrays->names[part]);
        for (size_t i = 0; ok && fits && times.count && i < arrays->count; i++)
            ok = nodes[i] == NONE || track_add(reader, reader->rig->nodes[nodes[i]].values + PARTS[part],
                                               width, times, keys + i * width, stride, INTERPOLATION_LINEAR);
    }
    return ok;
}

static bool name_begins_with_any(const char *name, const char *const *starts) {
    while (*starts && strncmp(name, *starts, strlen(*starts)) != 0)
        starts++;
    return *starts != NULL;
}

// Exporters often repeat one value in every frame.
static bool attribute_changes(const Reader *reader, Prim prim, const char *name) {
    Numbers times = key_times(reader, attribute_times(prim, name), false);
    Numbers first = times.count ? attribute_numbers(prim, name, *times.values) : (Numbers){0};
    bool changes = times.count && !first.count;
    for (size_t k = 1, mark = stage_mark(); !changes && k < times.count; k++, stage_release(mark)) {
        Numbers later = attribute_numbers(prim, name, times.values[k]);
        changes = later.count != first.count || later.width != first.width ||
                  memcmp(later.values, first.values, first.count * first.width * sizeof(double)) != 0;
    }
    return changes;
}

bool animation_omit(Reader *reader, Prim prim, const char *const *played) {
    static const char *const ALWAYS[] = {"xformOp",    "visibility",       "extent",
                                         "velocities", "primvars:velocit", NULL};
    Texts names = prim_attributes(prim);
    bool ok = true;
    for (size_t i = 0; ok && i < names.count; i++)
        if (!name_begins_with_any(names.texts[i], ALWAYS) && !name_begins_with_any(names.texts[i], played) &&
            attribute_changes(reader, prim, names.texts[i]))
            ok = omit(reader, prim, "the animation of %.100s is not shown", names.texts[i]);
    return ok;
}
