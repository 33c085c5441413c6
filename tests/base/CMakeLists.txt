pinhole_c_test(worker host pinhole_platform)
add_library(worker_module MODULE worker_module.c)
target_link_libraries(worker_module PRIVATE pinhole_platform)
set_target_properties(worker_module PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}) # beside the worker
add_dependencies(test_worker worker_module)
target_compile_definitions(test_worker PRIVATE MODULE_FOLDER="${PROJECT_BINARY_DIR}")

pinhole_c_test(threads host pinhole_platform)
pinhole_c_test(host_memory host pinhole_platform)
