add_library(pinhole_base STATIC embedded.c error.c hash.c log.c log_stderr.c memory.c shared_bytes.c sort.c wire.c)
target_include_directories(pinhole_base PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/kernels)
target_link_libraries(pinhole_base PUBLIC m)
