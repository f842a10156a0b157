# Each NAME_fuzz.c is a libFuzzer program; every other source here is support that they share.
file(GLOB targets CONFIGURE_DEPENDS *_fuzz.c)
file(GLOB support CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM support ${targets})

# Only run.sh builds them. Other builds list them all the same, for clang-tidy.
add_library(fuzz-support OBJECT EXCLUDE_FROM_ALL ${support})
target_link_libraries(fuzz-support PUBLIC tour-proto expat)

foreach(source ${targets})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} fuzz-support -fsanitize=fuzzer)
endforeach()

# Clang takes many minutes to put any other instrumentation into the unrolled SIMD loops.
foreach(level baseline avx2 avx512)
  if(TOUR_SANITIZE MATCHES fuzzer AND TARGET tour-${level})
    target_compile_options(tour-${level} PRIVATE -fno-sanitize=all -fsanitize=address
                           -Wno-unused-command-line-argument)
  endif()
endforeach()
