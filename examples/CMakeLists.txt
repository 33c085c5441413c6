# Builds the example against an installed pinhole. Give -DCMAKE_PREFIX_PATH if that is in an unusual place.
cmake_minimum_required(VERSION 3.20)
project(pyramid C)

find_package(pinhole 1.0 REQUIRED)
add_executable(pyramid pyramid.c)
target_link_libraries(pyramid PRIVATE pinhole::pinhole)
