find_package(Python3 3.10 COMPONENTS Interpreter)
if(NOT Python3_FOUND) # as on a GPU machine; tests/run.sh installs it
  return()
endif()

add_test(NAME trainer COMMAND Python3::Interpreter -B -m unittest test_trainer
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(trainer PROPERTIES LABELS train TIMEOUT 600
  ENVIRONMENT "TEST_TRAIN=$<TARGET_FILE:tour-train>")

add_test(NAME importer COMMAND Python3::Interpreter -B -m unittest test_importer
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(importer PROPERTIES LABELS train ENVIRONMENT TEST_SHARED=${TOUR_SHARED})
