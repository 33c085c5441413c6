#include "image/decoders.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

enum { MOST_SCANS = 100 }; // encoders write about ten, and each costs a pass over the picture

typedef struct JpegReader {
    struct jpeg_decompress_struct state; // first, so that callbacks can reach the rest
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    Error *error;
} JpegReader;

static void abandon(j_common_ptr state, const char *message) {
    JpegReader *reader = (JpegReader *)state;
    bool exhausted = state->err->msg_code == JERR_OUT_OF_MEMORY;
    error_set(reader->error, exhausted ? OUT_OF_MEMORY ": %s" : "cannot decode the JPEG: %s", message);
    longjmp(reader->escape, 1);
}

static void on_error(j_common_ptr state) {
    char message[JMSG_LENGTH_MAX];
    state->err->format_message(state, message);
    abandon(state, message);
}

static void on_message(j_common_ptr state, int level) {
    if (level < 0 && state->err->msg_code == JWRN_JPEG_EOF)
        on_error(state);
}

static void on_progress(j_common_ptr state) {
    if (((j_decompress_ptr)state)->input_scan_number > MOST_SCANS)
        abandon(state, "too many progressive scans");
}

// In place, from the right. Four components are CMYK, which Adobe's programs store inverted.
static void row_widen(uint8_t *row, size_t width, int components) {
    for (size_t x = width; x-- > 0;) {
        const uint8_t *from = row + x * (size_t)components;
        unsigned black = components == 4 ? from[3] : 255;
        uint8_t red = from[0], green = from[components > 1], blue = from[components > 1 ? 2 : 0];
        if (black != 255)
            red = red * black / 255, green = green * black / 255, blue = blue * black / 255;
        row[4 * x] = red, row[4 * x + 1] = green, row[4 * x + 2] = blue, row[4 * x + 3] = 255;
    }
}

static bool rows_read(JpegReader *reader, const Decoding *decoding) {
    if (setjmp(reader->escape))
        return false;
    struct jpeg_decompress_struct *state = &reader->state;
    jpeg_create_decompress(state);
    state->progress = &reader->progress;
    jpeg_mem_src(state, decoding->data, decoding->size);
    jpeg_read_header(state, TRUE);
    if (state->num_components == 2 || state->num_components > 4)
        return FAIL(decoding->error, "a JPEG of %d components has no colours", state->num_components);
    if (!decoding_start(decoding, state->image_width, state->image_height, PIXEL_RGBA8))
        return false;
    if (decoding->header_only)
        return true;
    jpeg_start_decompress(state);
    for (size_t y = 0; y < state->output_height; y++) {
        uint8_t *row = (uint8_t *)decoding->image->pixels + y * state->output_width * 4;
        jpeg_read_scanlines(state, &row, 1);
        row_widen(row, state->output_width, state->output_components);
    }
    return true;
}

bool decode_jpeg(const Decoding *decoding) {
    JpegReader reader = {.progress.progress_monitor = on_progress, .error = decoding->error};
    reader.state.err = jpeg_std_error(&reader.errors);
    reader.errors.error_exit = on_error;
    reader.errors.emit_message = on_message;
    bool ok = rows_read(&reader, decoding);
    jpeg_destroy_decompress(&reader.state);
    return ok;
}
