pinhole_c_test(confine host pinhole_platform)
pinhole_c_test(host_memory host pinhole_platform)
