pinhole_c_test(bvh host pinhole_bvh_walk)

# Built with the tests so that it never falls behind the builders.
add_subdirectory(${PROJECT_SOURCE_DIR}/bench/bvh bench)
