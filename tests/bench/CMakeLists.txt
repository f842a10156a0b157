add_library(bench-timings OBJECT timings.c)
target_link_libraries(bench-timings PUBLIC tour-server)
foreach(name device_bench rollout_bench)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} bench-timings)
endforeach()

add_executable(format_bench format_bench.c)
target_link_libraries(format_bench tour-proto Lib::csv)
