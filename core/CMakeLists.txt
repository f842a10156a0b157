file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
file(GLOB simd_sources CONFIGURE_DEPENDS ops/cpu/simd/*.c)
list(REMOVE_ITEM sources ${simd_sources})

add_library(tour-core STATIC ${sources})
target_link_libraries(tour-core PUBLIC Threads::Threads m
  PRIVATE Lib::jansson Lib::csv Lib::dnnl gomp ${CMAKE_DL_LIBS})

set(model ${PROJECT_SOURCE_DIR}/models/default.safetensors)
set_source_files_properties(net/weights_file.c PROPERTIES
  OBJECT_DEPENDS ${model} COMPILE_DEFINITIONS TOUR_MODEL_PATH="${model}")

function(add_simd_level level)
  add_library(tour-${level} OBJECT ${simd_sources})
  target_compile_definitions(tour-${level} PRIVATE SIMD_LEVEL=${level})
  target_compile_options(tour-${level} PRIVATE -ffp-contract=fast -fno-trapping-math ${ARGN})
  target_sources(tour-core PRIVATE $<TARGET_OBJECTS:tour-${level}>)
endfunction()

add_simd_level(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  add_simd_level(avx2 -mavx2 -mfma)
  add_simd_level(avx512 -mavx512f -mavx512dq -mfma)
endif()
