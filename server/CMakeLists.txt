require_library(microhttpd microhttpd.h)
require_library(uv uv.h)
require_library(systemd systemd/sd-daemon.h)

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(tour-server STATIC ${sources})
target_link_libraries(tour-server PUBLIC tour-proto Lib::microhttpd Lib::uv Lib::systemd)
include(page.cmake)

add_executable(tourd main.c)
target_link_libraries(tourd tour-server)
