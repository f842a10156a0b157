find_package(Python3 3.10 COMPONENTS Interpreter)
if(NOT Python3_FOUND) # as on a GPU machine; tests/run.sh installs it
  return()
endif()

set(environment TEST_TOUR=$<TARGET_FILE:tour> TEST_TOURD=$<TARGET_FILE:tourd>
  TEST_SANITIZE=${TOUR_SANITIZE} PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/e2e)
file(GLOB tests CONFIGURE_DEPENDS test_*.py)
foreach(source ${tests})
  get_filename_component(module ${source} NAME_WE)
  string(REPLACE test_ cli_ name ${module})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${module}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS cli TIMEOUT 600 ENVIRONMENT "${environment}")
endforeach()
set_tests_properties(cli_bench cli_terminal PROPERTIES LABELS "cli;threads")
