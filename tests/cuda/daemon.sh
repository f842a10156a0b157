# shellcheck shell=bash
# Starts a daemon for the script that sources it, and ends it with that script.

fail() {
    echo "$1" >&2
    exit 1
}

# start_daemon TOURD MODULE: sets `port`, `daemon`, and `work` to a folder that is removed later.
# shellcheck disable=SC2034
start_daemon() {
    work=$(mktemp -d)
    touch "$work/log"
    LD_LIBRARY_PATH=$(dirname "$2")${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} \
        "$1" --backend cuda --host 127.0.0.1 --port 0 2>"$work/log" &
    daemon=$!
    trap '(($? == 0)) || tail -n 20 "$work/log" >&2; kill $daemon 2>/dev/null || true; rm -r "$work"' EXIT
    until [[ $(<"$work/log") =~ ready\ on\ http://127\.0\.0\.1:([0-9]+) ]]; do
        kill -0 $daemon 2>/dev/null || fail "The daemon did not start."
        ((SECONDS < 200)) || fail "The daemon is still not ready."
        sleep 0.05
    done
    port=${BASH_REMATCH[1]}
}

stop_daemon() {
    kill "$daemon"
    wait "$daemon" || fail "The daemon did not stop cleanly."
}
