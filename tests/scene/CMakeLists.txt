pinhole_c_test(scene_edit host pinhole_scene)
target_sources(test_scene_edit PRIVATE ../render/shapes.c)
