add_library(pinhole_bvh_walk STATIC walk.c)
target_include_directories(pinhole_bvh_walk PUBLIC .)
target_link_libraries(pinhole_bvh_walk PUBLIC pinhole_bvh PkgConfig::CGLM)

add_executable(pinhole_bvh_bench main.c)
target_link_libraries(pinhole_bvh_bench PRIVATE pinhole_bvh_walk pinhole_import)
set_target_properties(pinhole_bvh_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
