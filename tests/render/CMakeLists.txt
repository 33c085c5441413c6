add_library(render_test_support STATIC rig.c shapes.c statistics.c)
target_link_libraries(render_test_support PUBLIC pinhole_resolve pinhole_import PkgConfig::CMOCKA)
target_include_directories(render_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
pinhole_embed(render_test_support embedded_probes ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/probes.cl
              ${CMAKE_CURRENT_SOURCE_DIR}/probe_types.h)

pinhole_c_test(exposure host pinhole_resolve)
foreach(name traversal guiding caustics sampling furnace lights area_lights sections solids backdrop surfaces film overload resolver guides
             centre large_pictures neural edits)
  pinhole_c_test(${name} device render_test_support)
endforeach()

# A CPU has nodes of its own, so this is where it walks a GPU's. It also does without fma there.
add_test(NAME traversal_narrow COMMAND test_traversal WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
pinhole_test_properties(traversal_narrow device)
set_property(TEST traversal_narrow APPEND PROPERTY ENVIRONMENT PINHOLE_NARROW_NODES=1
             PINHOLE_KERNEL_OPTIONS=-DFMA_EMULATED)

# A benchmark, built with the tests because it too reaches into the renderer.
add_executable(profile_stages ${PROJECT_SOURCE_DIR}/bench/profile_stages.c)
target_link_libraries(profile_stages PRIVATE pinhole_resolve pinhole_import)
set_target_properties(profile_stages PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Oclgrind is a second OpenCL implementation, and reports what real devices may or may not forgive.
find_program(OCLGRIND oclgrind REQUIRED)
add_executable(test_every_kernel test_every_kernel.c)
target_link_libraries(test_every_kernel PRIVATE render_test_support)
add_test(NAME oclgrind COMMAND ${OCLGRIND} --data-races --check-api $<TARGET_FILE:test_every_kernel>)
pinhole_test_properties(oclgrind device)
set_tests_properties(oclgrind PROPERTIES
  FAIL_REGULAR_EXPRESSION "Invalid |data race|divergence|Oclgrind - |OCLGRIND FATAL|exceeds|device: [^O]")
