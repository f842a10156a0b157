# The CUDA module's sources, built for the host against the stand-in in this folder. The result has
# the module's file name, so the programs load it from here as they would the real one.
enable_language(CXX)

add_library(tour-cuda-stand-in MODULE cublas.c fibres.c memory.c runtime.c tensor.c trouble.c
            ${TOUR_CUDA_HOST_SOURCES} ${TOUR_CUDA_KERNELS})
set_source_files_properties(${TOUR_CUDA_KERNELS} PROPERTIES LANGUAGE CXX COMPILE_FLAGS -xc++)
set_target_properties(tour-cuda-stand-in PROPERTIES OUTPUT_NAME tour-cuda CXX_STANDARD 17
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(tour-cuda-stand-in BEFORE PRIVATE include)
target_compile_options(tour-cuda-stand-in PRIVATE -fno-strict-aliasing -fno-semantic-interposition)
target_link_libraries(tour-cuda-stand-in PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)
# With cuBLASLt's name inside it, the module finds itself when it loads that library.
target_link_options(tour-cuda-stand-in PRIVATE LINKER:-soname,libcublasLt.so.13 LINKER:-Bsymbolic)
# ThreadSanitizer cannot follow a fibre. All of them run under one lock.
if(TOUR_SANITIZE MATCHES thread)
  set_source_files_properties(fibres.c tensor.c ${TOUR_CUDA_KERNELS} PROPERTIES
                              COMPILE_OPTIONS -fno-sanitize=thread)
endif()

add_library(test-views OBJECT views.c)
target_link_libraries(test-views PUBLIC test-support ${CMAKE_DL_LIBS})
foreach(name module rollout)
  add_executable(${name}_test ${name}_test.c)
  target_link_libraries(${name}_test test-views)
endforeach()

set(stand_in $<TARGET_FILE:tour-cuda-stand-in>)
add_test(NAME cuda_ops COMMAND ops_test ${stand_in})
add_test(NAME cuda_conformance COMMAND conformance_test ${stand_in} small)
add_test(NAME cuda_module COMMAND module_test ${stand_in})
add_test(NAME cuda_rollout COMMAND rollout_test ${stand_in})
add_test(NAME cuda_daemon COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/serve.sh $<TARGET_FILE:tourd> ${stand_in})
set_tests_properties(cuda_daemon PROPERTIES LABELS "cuda;threads" TIMEOUT 400)
# cmocka outlives a crash in a kernel, and would then wait for the stand-in's lock for ever.
set_tests_properties(cuda_ops cuda_conformance cuda_module cuda_rollout PROPERTIES LABELS cuda
                     TIMEOUT 400)

foreach(name back_ops decoding gradient net)
  add_test(NAME cuda_${name} COMMAND ${name}_test ${stand_in})
  set_tests_properties(cuda_${name} PROPERTIES LABELS cuda TIMEOUT 400)
endforeach()
add_test(NAME cuda_trainer COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/train.sh $<TARGET_FILE:tour-train>
         ${stand_in})
set_tests_properties(cuda_trainer PROPERTIES LABELS cuda TIMEOUT 400)
