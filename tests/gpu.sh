#!/usr/bin/env bash
# Builds the CUDA module, and does all that needs a real GPU. No part takes over ten minutes, and a
# table of results comes last.
#
# usage: tests/gpu.sh [rehearse] [PART...] [train FOLDER [TOUR-TRAIN OPTION]...]
#        tests/gpu.sh pack [REFERENCE_DATA]
#
#   check     the tests of the ops, conformance, tiles, failures, the daemon and the trainer
#   sanitize  the kernels under compute-sanitizer
#   bench     speed in both precisions, the change in length between them, and plain PyTorch
#   load      speed through HTTP, on loopback
#   train     trains for seven minutes in FOLDER. A run that is there goes on; a new one takes the
#             options. With none they are --from shipped --minutes 20 --batch 128 --reuse 64
#   rehearse  goes through the parts with no GPU, on the tests' stand-in and at small sizes
#   pack      gathers the libraries and test data into gpu-pack/, for a GPU machine that has only
#             nvcc, CMake and a compiler. Whenever that folder is there, the build uses it
#
# With no part it runs the first four. $PYTHON names a Python that has torch; the default is python3.
set -euo pipefail
caller=$PWD
cd "$(dirname "$(readlink -f "$0")")/.."
source deploy/build.sh
PATH=$PATH:/usr/local/cuda/bin
archive=$PWD/gpu-pack/pack.tar.gz
folder=$PWD/build-gpu
options=(-DTOUR_TESTS=ON)
results=()
rehearsing=false
failed=false

fail() {
    echo "tests/gpu.sh: $1" >&2
    exit 1
}

# pack_library TREE NAME: libNAME, the libraries that it loads, and its package's headers. The C
# library and the compiler's own libraries stay behind: the other machine has its own.
pack_library() {
    local tree=$1 name=$2 library soname package header place
    library=$(cc -print-file-name="lib$name.so")
    soname=$(objdump -p "$library" | awk '$1 == "SONAME" {print $2}')
    cp -L "$library" "$tree/lib/$soname"
    ln -s "$soname" "$tree/lib/lib$name.so"
    ldd "$library" | awk '$2 == "=>" && $1 !~ /^lib(c|m|resolv|gcc_s|gomp|stdc\+\+)\.so/ {print $3}' |
        xargs -r cp -L -t "$tree/lib"
    package=$(dpkg-query -S "*/lib$name.so")
    dpkg-query -L "${package%%: *}" | grep '^/usr/include/.*\.h$' | while read -r header; do
        place=${header#/usr/include/}
        install -Dm 644 "$header" "$tree/include/${place#*-linux-*/}"
    done
}

pack() {
    require_packages libcmocka-dev
    local tree=$folder/packing name data
    rm -rf "$tree"
    mkdir -p "$tree"/{include,lib,shared/conformance} "$(dirname "$archive")"
    sed -n 's/^ *require_library(\([^ ]*\) .*/\1/p' {.,*,*/*}/CMakeLists.txt | sort -u |
        while read -r name; do pack_library "$tree" "$name"; done
    for data in "$1"/conformance/{rollout-100,train-step}.safetensors; do
        [[ ! -f $data ]] || cp "$data" "$tree/shared/conformance"
    done
    tar -czf "$archive" -C "$tree" .
    rm -rf "$tree"
    du -h "$archive"
}

# The old kind of run path also serves the libraries' own libraries.
unpack() {
    local tree=$folder/pack
    mkdir -p "$tree"
    (cd "$tree" && cmake -E tar xf "$archive")
    options+=(-DCMAKE_PREFIX_PATH="$tree" -DTOUR_SHARED="$tree/shared"
        -DCMAKE_EXE_LINKER_FLAGS="-Wl,--disable-new-dtags,-rpath,$tree/lib")
}

usage() {
    sed -n '/^# usage/,/^set/s/^# \?//p' tests/gpu.sh >&2
    exit 2
}

prepare() {
    if $rehearsing; then
        folder=$PWD/build-rehearsal target=tour-cuda-stand-in
        module=$folder/tests/cuda/libtour-cuda.so
        options+=(-DTOUR_CUDA=OFF)
    else
        [[ -e /dev/nvidiactl || -e /dev/dxg ]] ||
            fail "this machine has no NVIDIA GPU with a driver. 'tests/gpu.sh rehearse' needs none."
        command -v "${CUDACXX:-nvcc}" >/dev/null || fail "nvcc is not on PATH or in /usr/local/cuda/bin."
        target=tour-cuda module=$folder/libtour-cuda.so
    fi
    if [[ -f $archive ]]; then unpack; else require_packages libcmocka-dev; fi
    cmake -S . -B "$folder" "${options[@]}"
    LD_LIBRARY_PATH=$(dirname "$module")${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    export LD_LIBRARY_PATH
}

# begin_part TARGET...: starts the part's clock, and builds the module and what else it needs.
begin_part() {
    deadline=$((SECONDS + 550))
    cmake --build "$folder" --parallel "$(nproc)" --target "$target" "$@"
}

# step NAME COMMAND...: runs it in what is left of the part's time.
step() {
    local name=$1 began=$SECONDS result=passed
    shift
    echo "== $name"
    if ((SECONDS >= deadline)) ||
        ! timeout --kill-after 10 $((deadline - SECONDS)) "$@" 2>&1 | tee "$folder/output"; then
        result=FAILED failed=true
        ((SECONDS < deadline)) || result="FAILED, out of time,"
    fi
    results+=("$(printf '%-40s %s in %d s' "$name" "$result" $((SECONDS - began)))")
}

# The same, and the end of what the command prints goes into the table.
measure() {
    : >"$folder/output"
    step "$@"
    mapfile -t -O ${#results[@]} results < <(tail -n 8 "$folder/output" | sed 's/^/    /')
}

part_check() {
    local test tests=(ops back_ops gradient net decoding module)
    begin_part tourd tour-train conformance_test rollout_test "${tests[@]/%/_test}"
    for test in "${tests[@]}"; do
        step "${test}_test" "$folder/tests/${test}_test" "$module"
    done
    if $rehearsing; then
        step conformance_test "$folder/tests/conformance_test" "$module" small
        step rollout_test "$folder/tests/rollout_test" "$module"
    else
        step conformance_test "$folder/tests/conformance_test" "$module"
        step rollout_test "$folder/tests/rollout_test" "$module" full
    fi
    step daemon tests/cuda/serve.sh "$folder/tourd" "$module"
    step trainer tests/cuda/train.sh "$folder/tour-train" "$module"
}

part_sanitize() {
    local tool test wrapper
    if ! $rehearsing && ! command -v compute-sanitizer >/dev/null; then
        results+=("compute-sanitizer is not installed, and was not run")
        return
    fi
    begin_part ops_test back_ops_test rollout_test
    for tool in memcheck synccheck racecheck; do
        wrapper=(compute-sanitizer --tool "$tool" --error-exitcode 1)
        ! $rehearsing || wrapper=() tool="no tool"
        for test in rollout ops back_ops; do
            step "${test}_test under $tool" "${wrapper[@]}" "$folder/tests/${test}_test" "$module"
        done
        ! $rehearsing || break
    done
}

part_bench() {
    local run cities count alone python=${PYTHON:-python3} torch=(--device cuda)
    local runs=("100 5000 101" "300 300 11" "1000 12 3") torch_sizes=(100 300)
    ! $rehearsing || runs=("20 4 3") torch_sizes=(20) torch=(--device cpu --largest-batch 2)
    begin_part device_bench
    for run in "${runs[@]}"; do
        read -r cities count alone <<<"$run"
        measure "rollouts of $cities cities" "$folder/tests/device_bench" --cities "$cities" \
            --count "$count" --alone "$alone"
    done
    if ! "$python" -c 'import torch' 2>/dev/null; then
        results+=("$python has no torch, so PyTorch was not timed")
        return
    fi
    for cities in "${torch_sizes[@]}"; do
        measure "PyTorch on $cities cities" "$python" tests/bench/plain_torch.py "${torch[@]}" \
            --cities "$cities"
    done
}

part_load() {
    local loads=("100,1,2000" "100,32,50000" "100,256,200000" "300,64,5000" "1000,4,100")
    ! $rehearsing || loads=("12,1,3" "12,4,12")
    begin_part tourd tour
    measure "load over HTTP" tests/cuda/load.sh "$folder/tourd" "$module" \
        "$folder/tour" "${loads[@]}"
}

# part_train FOLDER [OPTION]...
part_train() {
    local out=$1 recipe=("${@:2}") minutes=7 batch=(--batch 128 --reuse 64)
    ! $rehearsing || minutes=0.02 batch=()
    [[ $out == /* ]] || out=$caller/$out
    ((${#recipe[@]})) || recipe=(--from shipped --minutes 20 "${batch[@]}")
    [[ ! -d $out/weights.checkpoint ]] || recipe=(--resume)
    begin_part tour-train
    mkdir -p "$out"
    measure "training in $1" "$folder/tour-train" --backend cuda --out "$out/weights.safetensors" \
        --stop-after $minutes "${recipe[@]}"
}

if [[ ${1:-} == pack ]]; then
    pack "${2:-../shared}"
    exit
fi
if [[ ${1:-} == rehearse ]]; then
    rehearsing=true
    shift
fi
(($#)) || set -- check sanitize bench load
parts=()
while [[ ${1:-} =~ ^(check|sanitize|bench|load)$ ]]; do
    parts+=("$1")
    shift
done
(($# == 0)) || [[ $1 == train && ${2:--} != -* ]] || usage

prepare
for part in "${parts[@]}"; do
    "part_$part"
done
(($# == 0)) || part_train "${@:2}"
! $rehearsing || results+=("This was the stand-in: nothing ran on a GPU.")
printf '%s\n' "" "${results[@]}"
! $failed
