add_executable(pinhole_bvh_bench main.c walk.c)
target_link_libraries(pinhole_bvh_bench PRIVATE pinhole_bvh pinhole_import PkgConfig::CGLM)
set_target_properties(pinhole_bvh_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
