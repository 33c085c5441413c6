pinhole_c_test(kernel_cache host pinhole_compute)
pinhole_c_test(kernel_source host pinhole_compute)
pinhole_c_test(pace host pinhole_compute)
pinhole_c_test(compute device pinhole_compute)

find_program(OCLGRIND oclgrind REQUIRED)
add_test(NAME compute_oclgrind COMMAND ${OCLGRIND} $<TARGET_FILE:test_compute>)
pinhole_test_properties(compute_oclgrind device)
