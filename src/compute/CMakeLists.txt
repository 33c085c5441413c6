find_package(OpenCL REQUIRED)
add_library(pinhole_compute STATIC buffer.c cache.c compile.c compiler_process.c compute.c device.c
            download.c drivers.c fallback.c fitness.c launch.c pace.c program.c source.c vendors.c)
target_link_libraries(pinhole_compute PUBLIC pinhole_platform OpenCL::OpenCL PRIVATE ${CMAKE_DL_LIBS})

# Drivers stay loaded until the process ends, and use the scratch folder that drivers.c removes at exit. So a
# shared library with this code stays loaded too, whatever its host does with dlclose.
if(NOT APPLE)
  target_link_options(pinhole_compute INTERFACE
                      "$<$<NOT:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>>:LINKER:-z,nodelete>")
endif()
