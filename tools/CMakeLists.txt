add_executable(tour-train train/main.c train/options.c train/report.c)
target_link_libraries(tour-train PRIVATE tour-core)

# Only libcurl's header is needed here: `tour bench` loads the library when it runs.
require_library(curl curl/curl.h)
file(GLOB sources CONFIGURE_DEPENDS tour/*.c)
add_executable(tour ${sources})
target_include_directories(tour SYSTEM PRIVATE ${curl_INCLUDE_DIR})
target_link_libraries(tour PRIVATE tour-proto ${CMAKE_DL_LIBS})

include(GNUInstallDirs)
function(add_man_page program summary)
  set(page ${PROJECT_BINARY_DIR}/man/${program}.1)
  add_custom_command(OUTPUT ${page} DEPENDS ${program} man.cmake VERBATIM
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:${program}> "-DSUMMARY=${summary}"
            -DVERSION=${PROJECT_VERSION} -DOUTPUT=${page} -P ${CMAKE_CURRENT_SOURCE_DIR}/man.cmake)
  add_custom_target(${program}-man ALL DEPENDS ${page})
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endfunction()

# The pages come from running the programs, which these builds cannot count on.
if(NOT TOUR_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  add_man_page(tour "find, draw and measure shortest tours")
  add_man_page(tourd "serve shortest tours over HTTP")
  add_man_page(tour-train "train the network of tourd")
endif()
