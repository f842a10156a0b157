#!/usr/bin/env bash
# Starts the daemon on a CUDA module and times it through HTTP, under each of the loads.
#
# usage: tests/cuda/load.sh TOURD MODULE TOUR CITIES,CONNECTIONS,COUNT...
set -euo pipefail
# shellcheck source=tests/cuda/daemon.sh
source "$(dirname "$0")/daemon.sh"
start_daemon "$1" "$2"
header="1s/^/cities,/p"
for load in "${@:4}"; do
    IFS=, read -r cities connections count <<<"$load"
    "$3" bench --url "http://127.0.0.1:$port" --method neural --connections "$connections" \
        --requests "$count" --seconds 15 --csv "uniform:$cities" | sed -n "$header; 2s/^/$cities,/p"
    header=
done
stop_daemon
