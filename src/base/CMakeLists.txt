add_library(pinhole_base STATIC clock.c confine.c embedded.c error.c file.c hash.c host_memory.c input_limits.c
            log.c memory.c parallel.c)
target_include_directories(pinhole_base PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/kernels)
target_link_libraries(pinhole_base PUBLIC Threads::Threads m)
