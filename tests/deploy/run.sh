#!/usr/bin/env bash
# Runs the slow checks of deployment. The quick ones, test_*.py, are among tests/run.sh's.
#
# usage: tests/deploy/run.sh compose|kubernetes|image|package...
#   compose     needs docker-compose on PATH, but no engine
#   kubernetes  needs etcd, kube-apiserver and kubectl on PATH
#   image       needs root, and installs its tools
#   package     the same; it checks the last commit, not the working tree
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/../.."
source deploy/build.sh
export TEST_REQUIRE_TOOLS=1 PYTHONPATH=tests/e2e:tests/deploy

for check in "${@:-}"; do
    case $check in
    compose) require_packages python3 ;;
    kubernetes)
        require_packages python3 openssl
        build build
        ;;
    image) require_packages python3 curl iproute2 mmdebstrap buildah ;;
    package) require_packages python3 curl iproute2 mmdebstrap git lintian systemd-container ;;
    *)
        echo "usage: tests/deploy/run.sh compose|kubernetes|image|package..." >&2
        exit 2
        ;;
    esac
    python3 -B -m unittest --verbose "check_$check"
done
