add_library(pinhole_denoise STATIC fast.c network.c network_weights.c neural.c)
target_link_libraries(pinhole_denoise PUBLIC pinhole_render)
pinhole_embed(pinhole_denoise embedded_weights ${PROJECT_SOURCE_DIR}/assets ${PROJECT_SOURCE_DIR}/assets/denoiser.weights)
