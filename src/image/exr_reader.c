#include "image/exr_reader.h"

#include "base/memory.h"
#include "platform/confine.h"
#include "platform/input_limits.h"
#include "platform/parallel.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 8, THREAD_BYTES = 96 << 20 }; // of address space: a stack and an allocator's arena
enum { BYTES_A_SAMPLE = 32, SAMPLES_A_SECOND = 1 << 21 }; // many times what the library needs

typedef struct Reading {
    const char *path;
    ExrPicture picture;
    unsigned threads;
} Reading;

static bool header_send(void *path, FILE *reply, Error *error) {
    return exr_send_header(path, reply, error);
}

// Past the end, texts are empty.
static const char *text_take(const Bytes *texts, size_t *at) {
    const char *text = (const char *)texts->data + MIN(*at, texts->size);
    *at += strlen(text) + 1;
    return text;
}

static bool header_unpack(ExrReader *reader, Error *error) {
    ExrSummary summary = {0};
    size_t at = sizeof summary, size = reader->texts.size;
    memcpy(&summary, reader->texts.data, MIN(at, size));
    if (!summary.width || !summary.height || MAX(summary.width, summary.height) > EXR_LONGEST_SIDE ||
        MAX(summary.channel_count, summary.attribute_count) > size)
        return FAIL(error, "its header is damaged");
    reader->width = summary.width;
    reader->height = summary.height;
    if (!(reader->channel_names = memory_new(summary.channel_count, sizeof(char *), error)) ||
        !(reader->attributes = memory_new(summary.attribute_count, sizeof(ExrAttribute), error)))
        return false;
    while (reader->channel_count < summary.channel_count)
        reader->channel_names[reader->channel_count++] = text_take(&reader->texts, &at);
    while (reader->attribute_count < summary.attribute_count) {
        ExrAttribute *attribute = &reader->attributes[reader->attribute_count++];
        attribute->name = text_take(&reader->texts, &at);
        attribute->value = text_take(&reader->texts, &at);
    }
    return true;
}

static bool header_read(ExrReader *reader, Error *error) {
    Confinement confinement = {"OpenEXR",     LIMIT_LIBRARY_BYTES,  LIMIT_LIBRARY_SECONDS,
                               header_send,   (void *)reader->path, confined_collect,
                               &reader->texts};
    uint64_t size;
    return exr_available(error) && file_measure(reader->path, &size, error) &&
           confined_run(&confinement, error) && header_unpack(reader, error);
}

ExrReader *exr_reader_open(const char *path, Error *error) {
    ExrReader *reader = memory_copy(&(ExrReader){.path = path}, 1, sizeof *reader, error);
    if (reader && header_read(reader, error))
        return reader;
    exr_reader_close(&reader);
    error_prefix(error, "%s", path);
    return NULL;
}

bool exr_reader_has_channel(const ExrReader *reader, const char *name) {
    for (size_t i = 0; i < reader->channel_count; i++)
        if (strcmp(reader->channel_names[i], name) == 0)
            return true;
    return false;
}

static bool pixels_send(void *context, FILE *reply, Error *error) {
    const Reading *reading = context;
    return exr_send_pixels(reading->path, &reading->picture, reading->threads, reply, error);
}

static bool pixels_take(void *context, FILE *reply, Error *error) {
    const ExrPicture *picture = context;
    float *row = memory_new(picture->width, sizeof *row, error);
    bool ok = row != NULL;
    for (size_t i = 0; ok && i < picture->height * picture->channel_count; i++) {
        const ExrChannel *channel = &picture->channels[i % picture->channel_count];
        float *pixels = channel->pixels + i / picture->channel_count * channel->y_stride;
        ok = fread(row, sizeof *row, picture->width, reply) == picture->width ||
             FAIL(error, "it has changed while it was being read");
        for (size_t x = 0; ok && x < picture->width; x++)
            pixels[x * channel->x_stride] = row[x];
    }
    free(row);
    return ok;
}

bool exr_reader_read(const ExrReader *reader, const ExrChannel *channels, size_t channel_count,
                     Error *error) {
    for (size_t i = 0; i < channel_count; i++)
        if (!exr_reader_has_channel(reader, channels[i].name))
            return FAIL(error, "%s: has no channel %s", reader->path, channels[i].name);
    Reading reading = {reader->path,
                       {reader->width, reader->height, channels, channel_count, NULL, 0},
                       MIN(parallel_thread_count(), MOST_THREADS)};
    uint64_t samples = (uint64_t)reader->width * reader->height * MIN(reader->channel_count, 1024);
    uint64_t bytes = MIN(LIMIT_LIBRARY_BYTES + BYTES_A_SAMPLE * samples, limit_memory_bytes());
    Confinement confinement = {"OpenEXR",
                               bytes + (uint64_t)reading.threads * THREAD_BYTES,
                               LIMIT_LIBRARY_SECONDS + samples / SAMPLES_A_SECOND,
                               pixels_send,
                               &reading,
                               pixels_take,
                               &reading.picture};
    return confined_run(&confinement, error) || FAIL(error, "%s: %s", reader->path, error->message);
}

void exr_reader_close(ExrReader **reader) {
    if (*reader) {
        free((*reader)->channel_names);
        free((*reader)->attributes);
        free((*reader)->texts.data);
    }
    free(*reader);
    *reader = NULL;
}
