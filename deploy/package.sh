#!/usr/bin/env bash
# Installs what is missing, and makes build-package/tourd_VERSION_ARCH.deb. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."
source deploy/build.sh
require_packages file

CFLAGS="-fstack-protector-strong -D_FORTIFY_SOURCE=2 ${CFLAGS:-}" build build-package "$@"
cd build-package
cpack
