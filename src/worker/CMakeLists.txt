add_executable(pinhole-worker main.c)
target_link_libraries(pinhole-worker PRIVATE pinhole_worker_readers pinhole_compute)
set_target_properties(pinhole-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
