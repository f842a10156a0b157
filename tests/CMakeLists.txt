require_library(cmocka cmocka.h)

set(TOUR_SHARED ${PROJECT_SOURCE_DIR}/../shared CACHE PATH "Optional reference data")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_compile_definitions(TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data" SHARED_DATA="${TOUR_SHARED}")

find_package(Python3 3.10 COMPONENTS Interpreter)
if(NOT Python3_FOUND) # as on a GPU machine; tests/run.sh installs it
  message(WARNING "No Python 3.10 or later: the tests that are written in it are left out")
endif()

# Makes each test_NAME.py of the calling folder the test FOLDER_NAME, with FOLDER as its label.
function(add_python_tests)
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  set(variables PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/e2e
    TEST_TOURD=$<TARGET_FILE:tourd> TEST_TOUR=$<TARGET_FILE:tour> TEST_TRAIN=$<TARGET_FILE:tour-train>
    TEST_FAILING_MALLOC=$<TARGET_FILE:failing-malloc> TEST_STAND_IN=$<TARGET_FILE_DIR:tour-cuda-stand-in>
    TEST_SANITIZE=${TOUR_SANITIZE} TEST_SHARED=${TOUR_SHARED})
  file(GLOB sources CONFIGURE_DEPENDS test_*.py)
  foreach(source ${sources})
    get_filename_component(module ${source} NAME_WE)
    string(REGEX REPLACE ^test ${folder} name ${module})
    add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${module}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES LABELS ${folder} TIMEOUT 600 ENVIRONMENT "${variables}" ${ARGN})
  endforeach()
endfunction()

add_subdirectory(unit)
add_subdirectory(cuda)
add_subdirectory(bench)
add_subdirectory(fuzz)
if(Python3_FOUND)
  add_subdirectory(e2e)
  add_subdirectory(cli)
  add_subdirectory(train)
  add_subdirectory(includes)
endif()
# These are of files, a browser and outside tools, to which a sanitizer's build adds nothing.
if(Python3_FOUND AND NOT TOUR_SANITIZE)
  add_subdirectory(page)
  add_subdirectory(deploy)
endif()
