pinhole_c_test(worker host pinhole_platform)
pinhole_c_test(threads host pinhole_platform)
pinhole_c_test(host_memory host pinhole_platform)
