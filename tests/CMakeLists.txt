pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(PINHOLE_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH "Real scenes; tests that need them skip without")
set(PINHOLE_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python with pytest, NumPy, Pillow and PyTorch")

# A test that cannot run here says why and exits with 77, which CTest counts as skipped.
# Label `host` marks tests that need no device and no display; those also run under the sanitizers.
function(pinhole_test_properties name label)
  set_tests_properties(${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 TIMEOUT 900 ENVIRONMENT
    "PINHOLE=${PROJECT_BINARY_DIR}/pinhole;PINHOLE_DATA=${PINHOLE_DATA};XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache")
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT FAULT_INJECTOR=$<TARGET_FILE:fault_injector>)
endfunction()

# A cmocka program from test_NAME.c, linked with the remaining arguments.
function(pinhole_c_test name label)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE PkgConfig::CMOCKA ${ARGN})
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  add_dependencies(test_${name} pinhole-worker)
  add_test(NAME ${name} COMMAND test_${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  pinhole_test_properties(${name} ${label})
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT PINHOLE_WORKER=$<TARGET_FILE:pinhole-worker>)
endfunction()

# A pytest file test_NAME.py that drives the built program.
function(pinhole_python_test name label)
  add_test(NAME ${name} COMMAND ${PINHOLE_PYTHON} -B -m pytest -q -rs -p no:cacheprovider test_${name}.py
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  pinhole_test_properties(${name} ${label})
endfunction()

file(GLOB areas CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(area IN LISTS areas)
  get_filename_component(folder ${area} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
