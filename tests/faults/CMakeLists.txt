add_library(fault_injector MODULE injector.c)
target_link_libraries(fault_injector PRIVATE ${CMAKE_DL_LIBS})
pinhole_python_test(faults device)
