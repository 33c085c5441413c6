# What all modes share: options, loading and the benchmark's loop.
add_library(pinhole_stage STATIC benchmark.c camera_path.c compute_gate.c devices.c flag_value.c flags.c
            options.c options_check.c output_name.c report.c stage.c stage_camera.c startup.c task.c)
target_link_libraries(pinhole_stage PUBLIC pinhole_import pinhole_render PkgConfig::JANSSON)
target_compile_definitions(pinhole_stage PUBLIC PINHOLE_VERSION="${PROJECT_VERSION}")

add_subdirectory(headless)
add_subdirectory(viewer)

add_executable(pinhole benchmark_mode.c main.c self_test.c)
target_link_libraries(pinhole PRIVATE pinhole_headless pinhole_viewer)
set_target_properties(pinhole PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
