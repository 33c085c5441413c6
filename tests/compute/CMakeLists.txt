pinhole_c_test(kernel_cache host pinhole_compute)
pinhole_c_test(kernel_source host pinhole_compute)
pinhole_c_test(compute device pinhole_compute)
