# shellcheck shell=bash
# What the scripts that build tourd share. Source it from the repository's root.

# Installs whichever of the build's Debian packages, and of these, are missing. Where it may not,
# it prints the line that does.
require_packages() {
    set -- build-essential cmake libcsv-dev libcurl4-openssl-dev libdnnl-dev libjansson-dev \
        libmicrohttpd-dev libsystemd-dev libuv1-dev "$@"
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu, so install the equivalents of these yourself: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    if ((EUID != 0)); then
        as_root=(sudo)
        if ! { sudo -n true 2>/dev/null || { [[ -t 0 ]] && command -v sudo >/dev/null && sudo true; }; }; then
            echo "Some packages are missing. Run this as root, and try again:" >&2
            echo "  apt-get update && apt-get install --no-install-recommends ${missing[*]}" >&2
            exit 1
        fi
    fi
    "${as_root[@]}" apt-get update -q >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qy --no-install-recommends "${missing[@]}" >&2
}

# build FOLDER [CMAKE OPTION]...
build() {
    local folder=$1
    shift
    cmake -S . -B "$folder" "$@" >&2
    cmake --build "$folder" --parallel "$(nproc)" >&2
}
