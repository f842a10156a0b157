find_package(Python3 3.10 COMPONENTS Interpreter)
if(NOT Python3_FOUND) # as on a GPU machine; tests/run.sh installs it
  return()
endif()

add_test(NAME includes COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check.py)
add_test(NAME includes_check COMMAND Python3::Interpreter -B -m unittest test_check
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
