pinhole_python_test(mitsuba device)
pinhole_python_test(sponza device)
pinhole_python_test(devices_agree device)
pinhole_python_test(oclgrind_agrees device)
