find_package(OpenCL REQUIRED)
add_library(pinhole_compute STATIC buffer.c cache.c compile.c compiler_process.c compute.c device.c
            drivers.c launch.c program.c source.c status.c)
target_link_libraries(pinhole_compute PUBLIC pinhole_platform OpenCL::OpenCL)
