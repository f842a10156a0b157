# Each NAME_test.c is a program; every other source here is support that they share.
file(GLOB tests CONFIGURE_DEPENDS *_test.c)
file(GLOB support CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM support ${tests})

add_library(test-support STATIC ${support})
target_link_libraries(test-support PUBLIC tour-server Lib::cmocka)

foreach(source ${tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} test-support)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS unit)
endforeach()
set_tests_properties(batcher_test decoding_test pool_test net_test search_symmetric_test PROPERTIES LABELS "unit;threads")
