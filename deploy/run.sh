#!/usr/bin/env bash
# Installs what is missing, builds tourd into build/, and starts it with these arguments.
set -euo pipefail
root=$(dirname "$(readlink -f "$0")")/..

# In a subshell, so that paths among the arguments stay relative to the caller's folder.
(
    cd "$root"
    source deploy/build.sh
    require_packages curl # for trying the daemon
    build build
)
exec "$root/build/tourd" "$@"
