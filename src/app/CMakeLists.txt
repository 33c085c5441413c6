pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)

# What all modes share: options, loading and the benchmark's loop.
add_library(pinhole_stage STATIC benchmark.c camera_path.c devices.c flag_value.c flags.c options.c
            options_check.c output_name.c report.c stage.c stage_camera.c task.c)
target_link_libraries(pinhole_stage PUBLIC pinhole_scene pinhole_compute PkgConfig::JANSSON
                      $<TARGET_NAME_IF_EXISTS:pinhole_import> $<TARGET_NAME_IF_EXISTS:pinhole_render>)
target_compile_definitions(pinhole_stage PUBLIC PINHOLE_VERSION="${PROJECT_VERSION}")

add_subdirectory(headless)
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/viewer/CMakeLists.txt)
  add_subdirectory(viewer)
endif()

if(TARGET pinhole_render AND TARGET pinhole_import)
  add_executable(pinhole benchmark_mode.c main.c self_test.c)
  target_link_libraries(pinhole PRIVATE pinhole_headless)
  if(TARGET pinhole_viewer)
    target_link_libraries(pinhole PRIVATE pinhole_viewer)
  else()
    target_link_options(pinhole PRIVATE -no-pie LINKER:--unresolved-symbols=ignore-in-object-files)
  endif()
  set_target_properties(pinhole PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
