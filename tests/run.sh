#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests.
#
# usage: tests/run.sh [plain] [address] [thread]
#   plain    all tests, on an optimised build (the default)
#   address  all tests, under AddressSanitizer and UBSan
#   thread   the daemon's and the thread pool's tests, under ThreadSanitizer
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."
source deploy/build.sh
require_packages curl libcmocka-dev python3

check=(ctest --output-on-failure --no-tests=error --parallel "$(nproc)")
options=(-DTOUR_TESTS=ON -DTOUR_WERROR="${TOUR_WERROR:-OFF}")

for mode in "${@:-plain}"; do
    case $mode in
    plain)
        build build-test "${options[@]}"
        (cd build-test && "${check[@]}")
        ;;
    address)
        build build-address "${options[@]}" -DTOUR_CUDA=OFF -DTOUR_SANITIZE=address,undefined
        (cd build-address && "${check[@]}")
        ;;
    thread)
        build build-thread "${options[@]}" -DTOUR_CUDA=OFF -DTOUR_SANITIZE=thread
        # GCC's ThreadSanitizer cannot start under the address randomisation of recent kernels.
        (cd build-thread && setarch -R "${check[@]}" -L 'e2e|threads' -E 'csv|geojson|svg|tsplib')
        ;;
    *)
        echo "usage: tests/run.sh [plain] [address] [thread]" >&2
        exit 2
        ;;
    esac
done
