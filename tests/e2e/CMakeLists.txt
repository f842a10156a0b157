add_library(failing-malloc MODULE failing_malloc.c)
target_compile_options(failing-malloc PRIVATE -fno-sanitize=all -fno-builtin)
target_link_libraries(failing-malloc PRIVATE ${CMAKE_DL_LIBS})

add_python_tests()
