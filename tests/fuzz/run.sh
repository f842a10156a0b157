#!/usr/bin/env bash
# Builds the fuzzers with clang, AddressSanitizer and UBSan, and runs them one after another.
#
# usage: tests/fuzz/run.sh [short | SECONDS] [TARGET]...
#   short    a few seconds each, from the seeds alone, and the same inputs every time
#   SECONDS  that long for each (600 by default), going on from what earlier runs found
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/../.."
source deploy/build.sh

declare -A short_runs=([request]=20000 [csv]=15000 [geojson]=20000 [tsplib]=20000 [sets]=50000
    [safetensors]=50000 [weights]=1000 [checkpoint]=800)

length=600
if [[ ${1:-} =~ ^(short|[1-9][0-9]*)$ ]]; then
    length=$1
    shift
fi
(($#)) || set -- "${!short_runs[@]}"
for target in "$@"; do
    if [[ ! -v short_runs[$target] ]]; then
        echo "usage: tests/fuzz/run.sh [short | SECONDS] [TARGET]..., of: ${!short_runs[*]}" >&2
        exit 2
    fi
done

require_packages clang libclang-rt-dev llvm libcmocka-dev libexpat1-dev python3
folder=build-fuzz
cmake -S . -B $folder -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=Fuzz -DTOUR_TESTS=ON \
    -DCMAKE_C_FLAGS="-O1 -fsanitize-coverage-ignorelist='$PWD/tests/fuzz/unguided.txt'" \
    -DTOUR_CUDA=OFF -DTOUR_SANITIZE=fuzzer-no-link,address,undefined,float-cast-overflow >&2
cmake --build $folder --parallel "$(nproc)" --target "${@/%/_fuzz}" >&2

for target in "$@"; do
    corpus=$folder/corpus/$target
    options=(-max_total_time="$length")
    if [[ $length == short ]]; then
        # Hints from comparisons would bring in addresses, which differ from run to run.
        corpus=$corpus-short
        options=(-seed=1 -runs="${short_runs[$target]}" -reload=0 -use_cmp=0 -use_memmem=0)
        rm -rf "$corpus"
    fi
    mkdir -p "$corpus"
    log=$folder/$target.log
    # Clang 14's AddressSanitizer may fail to start under the address randomisation of recent kernels.
    if ! setarch -R "$folder/tests/${target}_fuzz" "$corpus" "tests/fuzz/seeds/$target" \
        -dict="tests/fuzz/words/$target.dict" -max_len=600 -len_control=0 -timeout=60 \
        -artifact_prefix="$folder/$target-" "${options[@]}" &>"$log"; then
        tail -n 100 "$log"
        exit 1
    fi
    echo "$target: $(grep -a DONE "$log")"
done
