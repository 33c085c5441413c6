# test_wayland.py needs what `scripts/drivers wayland` sets up, and is run from there.
add_library(fake_devices MODULE fake_devices.c)
target_link_libraries(fake_devices PRIVATE ${CMAKE_DL_LIBS})
pinhole_python_test(device_choice device)
pinhole_python_test(hosts device)

add_library(environment_watch MODULE environment_watch.c)
target_link_libraries(environment_watch PRIVATE ${CMAKE_DL_LIBS})
pinhole_python_test(environment device)
