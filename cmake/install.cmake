# What `cmake --install` lays out. The man pages are installed where they are made, in tools/.
include(GNUInstallDirs)

# A program finds the CUDA module beside itself in the build folder, and in lib/tourd once
# installed. One search path serves both: the path that CMake would leave room to rewrite ends in
# an empty entry, which the loader takes for the working directory.
set(module_folder lib/tourd)
file(RELATIVE_PATH programs_to_module /${CMAKE_INSTALL_BINDIR} /${module_folder})
set(programs tourd tour tour-train)
set_target_properties(${programs} PROPERTIES BUILD_WITH_INSTALL_RPATH ON
                      INSTALL_RPATH "$ORIGIN;$ORIGIN/${programs_to_module}")
install(TARGETS ${programs})

if(TARGET tour-cuda)
  set_target_properties(tour-cuda PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS tour-cuda DESTINATION ${module_folder})
endif()

install(FILES systemd/tourd.service DESTINATION lib/systemd/system)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES proto/openapi.yaml DESTINATION ${CMAKE_INSTALL_DOCDIR}/proto)
install(FILES models/README.md DESTINATION ${CMAKE_INSTALL_DOCDIR}/models)
install(FILES systemd/tourd.env systemd/gpu.conf deploy/nginx/tourd.conf
              deploy/prometheus/alerts.yml deploy/grafana/dashboard.json
        DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)
