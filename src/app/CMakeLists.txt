file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(benchmark_mode|main|self_test).c$")
add_library(pinhole_stage STATIC ${sources})
find_package(ZLIB REQUIRED) # libpng needs it too
target_link_libraries(pinhole_stage PUBLIC pinhole_import pinhole_resolve PkgConfig::JANSSON
                      PRIVATE ZLIB::ZLIB ${CMAKE_DL_LIBS})
target_compile_definitions(pinhole_stage PUBLIC PINHOLE_VERSION="${PROJECT_VERSION}")

if(PINHOLE_OPTIONAL_LIBRARIES)
  find_package(MPI COMPONENTS C)
endif()
if(PINHOLE_OPTIONAL_LIBRARIES AND MPI_C_FOUND)
  target_link_libraries(pinhole_stage PRIVATE MPI::MPI_C)
  target_compile_definitions(pinhole_stage PRIVATE HAVE_MPI)
endif()

add_executable(pinhole benchmark_mode.c main.c self_test.c)
target_link_libraries(pinhole PRIVATE pinhole_viewer)
set_target_properties(pinhole PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
