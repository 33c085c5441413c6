file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(pinhole_headless STATIC ${sources})
find_package(ZLIB REQUIRED) # libpng needs it too
target_link_libraries(pinhole_headless PUBLIC pinhole_stage PRIVATE ZLIB::ZLIB ${CMAKE_DL_LIBS})

if(PINHOLE_OPTIONAL_LIBRARIES)
  find_package(MPI COMPONENTS C)
endif()
if(PINHOLE_OPTIONAL_LIBRARIES AND MPI_C_FOUND)
  target_link_libraries(pinhole_headless PRIVATE MPI::MPI_C)
  target_compile_definitions(pinhole_headless PRIVATE HAVE_MPI)
endif()
