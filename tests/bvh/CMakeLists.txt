pinhole_c_test(bvh host pinhole_bvh)
