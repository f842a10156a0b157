find_package(Python3 3.10 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  message(WARNING "No Python 3.10 or later: the end-to-end tests are left out")
  return()
endif()

add_library(failing-malloc MODULE failing_malloc.c)
target_compile_options(failing-malloc PRIVATE -fno-sanitize=all -fno-builtin)
target_link_libraries(failing-malloc PRIVATE ${CMAKE_DL_LIBS})
set(variables TEST_TOURD=$<TARGET_FILE:tourd> TEST_SANITIZE=${TOUR_SANITIZE} TEST_SHARED=${TOUR_SHARED}
  TEST_FAILING_MALLOC=$<TARGET_FILE:failing-malloc>
  TEST_STAND_IN=$<TARGET_FILE_DIR:tour-cuda-stand-in>)

file(GLOB tests CONFIGURE_DEPENDS test_*.py)
foreach(source ${tests})
  get_filename_component(module ${source} NAME_WE)
  string(REPLACE test_ e2e_ name ${module})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${module}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS e2e TIMEOUT 600
    ENVIRONMENT "${variables}")
endforeach()
