file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(pinhole_platform STATIC ${sources})
target_link_libraries(pinhole_platform PUBLIC pinhole_base Threads::Threads)
