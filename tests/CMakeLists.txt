require_library(cmocka cmocka.h)

set(TOUR_SHARED ${PROJECT_SOURCE_DIR}/../shared CACHE PATH "Optional reference data")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_compile_definitions(TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data" SHARED_DATA="${TOUR_SHARED}")

add_subdirectory(unit)
add_subdirectory(e2e)
add_subdirectory(cli)
add_subdirectory(cuda)
add_subdirectory(train)
add_subdirectory(includes)
add_subdirectory(bench)
add_subdirectory(deploy)
