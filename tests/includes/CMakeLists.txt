add_test(NAME includes COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check.py)
add_python_tests()
