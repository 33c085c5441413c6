file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(pinhole_platform STATIC ${sources})
target_link_libraries(pinhole_platform PUBLIC pinhole_base Threads::Threads PRIVATE ${CMAKE_DL_LIBS})

# The worker is found by relative paths, so that an installed tree can be moved.
include(GNUInstallDirs)
file(RELATIVE_PATH from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/pinhole)
file(RELATIVE_PATH from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/pinhole)
set_source_files_properties(worker.c worker_serve.c PROPERTIES COMPILE_DEFINITIONS
  "PINHOLE_VERSION=\"${PROJECT_VERSION}\";WORKER_FROM_BIN=\"${from_bin}\";WORKER_FROM_LIB=\"${from_lib}\"")
