// Renders a red pyramid to pyramid.png, and measures how far away it is.
//
//     cc pyramid.c $(pkg-config --cflags --libs pinhole) -o pyramid
#include <pinhole/pinhole.h>

#include <stdio.h>
#include <stdlib.h>

static void check(pinhole_status status) {
    if (status != PINHOLE_OK) {
        fprintf(stderr, "pyramid: %s\n", pinhole_error_message());
        exit(EXIT_FAILURE);
    }
}

static void message_print(void *context, pinhole_log_level level, const char *line) {
    (void)context;
    if (level <= PINHOLE_LOG_NOTE)
        fprintf(stderr, "%s\n", line);
}

static void pyramid_add(pinhole_renderer *renderer) {
    const float positions[] = {-1, 0, 1, 1, 0, 1, 1, 0, -1, -1, 0, -1, 0, 1, 0};
    const uint32_t indices[] = {0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4};
    const double red[] = {0.8, 0.1, 0.1, 1}, none = 0;
    uint32_t paint;
    check(pinhole_renderer_add_material(renderer, "Paint", &paint));
    check(pinhole_item_set(renderer, PINHOLE_MATERIAL, paint, "base_color", red, 4));
    check(pinhole_item_set(renderer, PINHOLE_MATERIAL, paint, "specular", &none, 1));
    pinhole_mesh mesh = {.struct_size = sizeof mesh,
                         .material = "Paint",
                         .vertex_count = 5,
                         .triangle_count = 4,
                         .positions = positions,
                         .indices = indices};
    check(pinhole_renderer_add_mesh(renderer, &mesh, NULL));
}

int main(void) {
    pinhole_settings *settings;
    check(pinhole_settings_create(&settings));
    check(pinhole_settings_set(settings, "size", "161x121"));
    check(pinhole_settings_set(settings, "eye", "0,0.5,4"));
    check(pinhole_settings_set(settings, "target", "0,0.5,0"));
    check(pinhole_settings_set(settings, "spp", "16"));
    check(pinhole_settings_set(settings, "aov", "depth"));

    pinhole_renderer *renderer;
    check(pinhole_renderer_create(message_print, NULL, &renderer));
    check(pinhole_renderer_load(renderer, NULL, settings)); // or the path of a scene
    pyramid_add(renderer);

    pinhole_frame *frame;
    const float *depth;
    uint32_t channels;
    check(pinhole_renderer_render(renderer, NULL, NULL, NULL, &frame));
    check(pinhole_frame_save(frame, "pyramid.png", "color", message_print, NULL));
    check(pinhole_frame_get_pass(frame, "depth", &depth, &channels));
    printf("The middle of the picture is %.2f m away.\n", depth[60 * 161 + 80]);

    pinhole_frame_destroy(&frame);
    check(pinhole_renderer_destroy(&renderer));
    pinhole_settings_destroy(&settings);
    return EXIT_SUCCESS;
}
