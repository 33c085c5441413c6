# What needs neither a window nor a device, and is tested without them.
add_library(pinhole_viewer_logic STATIC command.c navigation.c scheduler.c watch.c)
target_link_libraries(pinhole_viewer_logic PUBLIC pinhole_stage PkgConfig::CGLM)

add_library(pinhole_viewer STATIC content.c content_adopt.c content_drafts.c controls.c controls_keys.c
            controls_mouse.c load_job.c open.c setup.c snapshot.c status.c viewer.c viewport.c window_benchmark.c)
target_link_libraries(pinhole_viewer PUBLIC pinhole_viewer_logic pinhole_display)

if(PINHOLE_OPTIONAL_LIBRARIES)
  pkg_check_modules(IMGUI IMPORTED_TARGET imgui)
endif()
if(PINHOLE_OPTIONAL_LIBRARIES AND IMGUI_FOUND)
  target_sources(pinhole_viewer PRIVATE panel.c panel_material.c panel_settings.c widgets.cpp)
  target_link_libraries(pinhole_viewer PRIVATE PkgConfig::IMGUI ${CMAKE_DL_LIBS})
else()
  target_sources(pinhole_viewer PRIVATE panel_absent.c)
endif()
