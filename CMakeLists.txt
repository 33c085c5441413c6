cmake_minimum_required(VERSION 3.20)
project(pinhole VERSION 1.0.0 DESCRIPTION "Realtime path tracer viewer" LANGUAGES C CXX)

option(PINHOLE_WERROR "Treat compiler warnings as errors" OFF)
option(PINHOLE_TESTS "Build the tests" OFF)
option(PINHOLE_OPTIONAL_LIBRARIES "Use the optional libraries that are installed" ON)
option(PINHOLE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

add_compile_definitions(_XOPEN_SOURCE=700 CL_TARGET_OPENCL_VERSION=120)
add_compile_options(-Wall -Wextra -Wshadow -fno-math-errno $<$<BOOL:${PINHOLE_WERROR}>:-Werror>)
if(PINHOLE_SANITIZE)
  add_compile_options(-g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
include(cmake/Embed.cmake)

# Each layer includes only those before it.
foreach(layer base platform image scene import bvh compute worker render denoise resolve settings engine display viewer cli)
  add_subdirectory(src/${layer})
endforeach()

add_subdirectory(packaging)
add_subdirectory(training)

if(PINHOLE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
