find_package(PNG REQUIRED) target_sources(pinhole_image PRIVATE write_pfm.c write_png.c)
    target_link_libraries(pinhole_image PRIVATE PNG::PNG)
