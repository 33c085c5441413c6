add_executable(make_albedo_tables make_albedo_tables.c)
target_link_libraries(make_albedo_tables PRIVATE pinhole_base)
add_custom_command(OUTPUT albedo_tables.c COMMAND make_albedo_tables albedo_tables.c DEPENDS make_albedo_tables)

add_library(pinhole_render STATIC
  adaptive.c denoiser.c environment.c environment_builtin.c exposure.c film.c film_layers.c integrator.c
  kernels.c light_tree.c network.c network_weights.c neural.c renderer.c resolver.c scene_arguments.c tracer.c
  world.c world_attributes.c world_lights.c world_materials.c world_placements.c world_textures.c world_trees.c
  ${CMAKE_CURRENT_BINARY_DIR}/albedo_tables.c)
target_link_libraries(pinhole_render PUBLIC pinhole_compute pinhole_bvh pinhole_scene PkgConfig::CGLM)

file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cl ${PROJECT_SOURCE_DIR}/kernels/*.h)
pinhole_embed(pinhole_render embedded_kernels ${PROJECT_SOURCE_DIR}/kernels ${kernel_sources})
pinhole_embed(pinhole_render embedded_weights ${PROJECT_SOURCE_DIR}/assets ${PROJECT_SOURCE_DIR}/assets/denoiser.weights)
