# What needs neither a window nor a device, and is tested without them.
add_library(pinhole_viewer_logic STATIC navigation.c scheduler.c watch.c)
target_link_libraries(pinhole_viewer_logic PUBLIC pinhole_engine PkgConfig::CGLM)

add_library(pinhole_viewer STATIC open.c unported.c)
target_link_libraries(pinhole_viewer PUBLIC pinhole_viewer_logic pinhole_display)
