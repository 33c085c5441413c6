pinhole_c_test(confine host pinhole_base)
pinhole_c_test(host_memory host pinhole_base)
