file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(pinhole_scene STATIC ${sources})
pkg_check_modules(CGLM REQUIRED IMPORTED_TARGET GLOBAL cglm)
target_link_libraries(pinhole_scene PUBLIC pinhole_image PkgConfig::CGLM)
