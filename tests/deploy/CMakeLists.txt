# The quick checks. They are of files and outside tools, which a sanitizer's build adds nothing to.
find_package(Python3 3.10 COMPONENTS Interpreter)
if(TOUR_SANITIZE OR NOT Python3_FOUND)
  return()
endif()

file(GLOB tests CONFIGURE_DEPENDS test_*.py)
foreach(source ${tests})
  get_filename_component(module ${source} NAME_WE)
  string(REPLACE test_ deploy_ name ${module})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${module}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS deploy TIMEOUT 600
    SKIP_REGULAR_EXPRESSION "OK \\(skipped"
    ENVIRONMENT "TEST_TOURD=$<TARGET_FILE:tourd>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/e2e")
endforeach()
