file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(pinhole_library SHARED ${sources})
add_library(pinhole::pinhole ALIAS pinhole_library)
target_link_libraries(pinhole_library PRIVATE pinhole_engine ${CMAKE_DL_LIBS})
target_include_directories(pinhole_library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

# The SOVERSION changes only if the interface breaks, which it must not.
set_target_properties(pinhole_library PROPERTIES OUTPUT_NAME pinhole EXPORT_NAME pinhole
                      VERSION ${PROJECT_VERSION} SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(APPLE)
  target_link_options(pinhole_library PRIVATE "LINKER:-exported_symbol,_pinhole_*")
else()
  # It is never unloaded, since drivers keep threads and use its scratch folder until the process exits.
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_link_options(pinhole_library PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
  set_target_properties(pinhole_library PROPERTIES LINK_DEPENDS ${exports})
endif()
