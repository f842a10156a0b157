# The .deb that `cpack` makes. Its dependencies are read from the programs, so they are right for
# the release of Debian or Ubuntu that it is built on.
set(CPACK_PACKAGE_CONTACT "tourd maintainers <tourd@packages.invalid>" CACHE STRING
    "The maintainer of the .deb")
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "HTTP service that puts stops in the shortest order")
set(CPACK_PACKAGE_DESCRIPTION
"tourd answers travelling-salesman requests, given as coordinates, places or a
matrix of travel times, with a neural network and a Lin-Kernighan search.
The package has the daemon, the command-line solver and the trainer.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libcurl4) # `tour bench` loads it when it runs

set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst postrm prerm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${PROJECT_SOURCE_DIR}/deploy/debian/)

# The module loads cuBLAS only after it has found a GPU, so other machines need no part of CUDA.
if(TARGET tour-cuda)
  find_package(CUDAToolkit REQUIRED QUIET)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS
      libcublas-${CUDAToolkit_VERSION_MAJOR}-${CUDAToolkit_VERSION_MINOR})
endif()

set(CPACK_TOUR_SOURCE ${PROJECT_SOURCE_DIR})
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian_files.cmake)
include(CPack)
