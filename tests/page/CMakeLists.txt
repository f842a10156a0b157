# The browser's work is the same whatever the daemon is built with, so it is done once.
find_package(Python3 3.10 COMPONENTS Interpreter)
if(TOUR_SANITIZE OR NOT Python3_FOUND)
  return()
endif()

add_test(NAME page COMMAND Python3::Interpreter -B -m unittest test_page
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(page PROPERTIES TIMEOUT 600 SKIP_REGULAR_EXPRESSION "OK \\(skipped="
  ENVIRONMENT "TEST_TOURD=$<TARGET_FILE:tourd>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/e2e")
