#include "image/decoders.h"

#ifdef HAVE_WEBP
#include <webp/decode.h>

bool decode_webp(const Decoding *decoding) {
    int width, height;
    if (!WebPGetInfo(decoding->data, decoding->size, &width, &height))
        return FAIL(decoding->error, "broken WebP header");
    if (!decoding_start(decoding, (uint32_t)width, (uint32_t)height, PIXEL_RGBA8))
        return false;
    return decoding->header_only ||
           WebPDecodeRGBAInto(decoding->data, decoding->size, decoding->image->pixels,
                              (size_t)width * (size_t)height * 4, width * 4) ||
           FAIL(decoding->error, "broken or animated WebP");
}
#else
bool decode_webp(const Decoding *decoding) {
    return FAIL(decoding->error, "WebP (EXT_texture_webp) needs libwebp, which this build lacks; "
                                 "install it (Debian: libwebp-dev) and build again");
}
#endif
