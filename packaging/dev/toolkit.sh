# shellcheck shell=bash
# Decides whether the toolkit that Kernelpad would load suits this machine, and fetches one if not.
# The search follows core/toolkit/toolkit.cpp, and the headers are those that cmake/Dependencies.cmake wants.

# Succeeds when version $1 comes before version $2.
is_older() {
    [[ $1 != "$2" ]] && printf '%s\n' "$1" "$2" | sort --version-sort --check=quiet
}

private_toolkit() {
    local data=${XDG_DATA_HOME:-}
    [[ $data == /* ]] || data=$HOME/.local/share
    echo "$data/kernelpad/cuda"
}

toolkit_candidates() {
    local nvcc
    private_toolkit
    printf '%s\n' ${CUDA_HOME:+"$CUDA_HOME"} ${CUDA_PATH:+"$CUDA_PATH"}
    if nvcc=$(command -v nvcc); then
        dirname "$(dirname "$(realpath "$nvcc")")"
    fi
    printf '%s\n' /usr/local/cuda /opt/cuda /usr
}

# Prints the version of the newest NVRTC in toolkit $1, or nothing.
nvrtc_version() {
    local folder builtins versions
    for folder in "$1"/{lib64,lib,lib/x86_64-linux-gnu,lib/aarch64-linux-gnu}; do
        versions=()
        for builtins in "$folder"/libnvrtc-builtins.so.*; do
            [[ $builtins =~ \.so\.([0-9]+)\.([0-9]+)$ ]] || continue
            if [[ -e $folder/libnvrtc.so.${BASH_REMATCH[1]} || -e $folder/libnvrtc.so ]]; then
                versions+=("${BASH_REMATCH[1]}.${BASH_REMATCH[2]}")
            fi
        done
        if ((${#versions[@]} > 0)); then
            printf '%s\n' "${versions[@]}" | sort --version-sort | tail -n 1
            return
        fi
    done
}

has_recent_nvrtc() {
    local version
    version=$(nvrtc_version "$1")
    [[ -n $version ]] && ! is_older "$version" 12.8
}

has_headers() {
    [[ -f $1/include/cuda.h && -f $1/include/nvrtc.h ]] &&
        [[ -f $1/include/cupti_activity.h || -f $1/extras/CUPTI/include/cupti_activity.h ]]
}

# Prints the lowest value of an nvidia-smi field among the GPUs, or nothing where it cannot tell.
lowest_of_gpus() {
    { timeout 30 nvidia-smi --query-gpu="$1" --format=csv,noheader 2>/dev/null || true; } |
        sed -nE 's/^ *([0-9]+(\.[0-9]+)+)\s*$/\1/p' | sort --version-sort | sed -n 1p
}

# Prints why this machine cannot use CUDA 13, or nothing.
obstacle_to_cuda_13() {
    if [[ -n $driver ]] && is_older "$driver" 580; then
        echo "driver $driver cannot run its code"
    elif [[ -n $capability ]] && is_older "$capability" 7.5; then
        echo "it cannot compile for a GPU of compute capability $capability"
    fi
}

# A driver refuses PTX from a compiler newer than itself, so 12.9 goes only to drivers that know it.
version_to_fetch() {
    if [[ -n ${KERNELPAD_CUDA_VERSION:-} ]]; then
        echo "$KERNELPAD_CUDA_VERSION"
    elif [[ -z $(obstacle_to_cuda_13) ]]; then
        echo 13.0
    elif is_older "$driver" 575; then
        echo 12.8
    else
        echo 12.9
    fi
}

# Prints why toolkit $1, which has a recent NVRTC, does not suit; or nothing.
objection_to() {
    local version
    version=$(nvrtc_version "$1")
    if ! has_headers "$1"; then
        echo "it lacks cuda.h, nvrtc.h or cupti_activity.h"
    elif [[ -n ${KERNELPAD_CUDA_VERSION:-} ]]; then
        [[ $version == "$KERNELPAD_CUDA_VERSION" ]] || echo "KERNELPAD_CUDA_VERSION asks for $KERNELPAD_CUDA_VERSION"
    elif ! is_older "$version" 13; then
        obstacle_to_cuda_13
    fi
}

# The user's own choice is never replaced, since the programs would go on using it.
check_chosen_toolkit() {
    local objection
    if ! has_recent_nvrtc "$1" || ! has_headers "$1"; then
        fail "KERNELPAD_CUDA names $1, which lacks NVRTC 12.8 or later, cuda.h, nvrtc.h or cupti_activity.h." \
            "Unset it to have a toolkit found or fetched."
    fi
    objection=$(objection_to "$1")
    say "Using CUDA $(nvrtc_version "$1") in $1, as KERNELPAD_CUDA says${objection:+, although $objection}."
}

# Succeeds when the toolkit that the programs would load, which is the first with a recent NVRTC, suits.
has_suitable_toolkit() {
    local candidate objection
    while read -r candidate; do
        has_recent_nvrtc "$candidate" || continue
        objection=$(objection_to "$candidate")
        if [[ -n $objection ]]; then
            say "CUDA $(nvrtc_version "$candidate") in $candidate does not suit: $objection."
            return 1
        fi
        say "Using CUDA $(nvrtc_version "$candidate") in $candidate."
        return 0
    done < <(toolkit_candidates)
    say "There is no CUDA Toolkit of version 12.8 or later."
    return 1
}

# Prints the toolkit that the programs would load, or nothing.
loaded_toolkit() {
    local toolkit=${KERNELPAD_CUDA:-}
    if [[ -z $toolkit ]]; then
        while read -r toolkit && ! has_recent_nvrtc "$toolkit"; do :; done < <(toolkit_candidates)
    fi
    echo "$toolkit"
}

# Succeeds when the programs would find nvdisasm: in the toolkit that they load, the private folder or the PATH.
has_nvdisasm() {
    [[ -x $(loaded_toolkit)/bin/nvdisasm || -x $(private_toolkit)/bin/nvdisasm ]] || command -v nvdisasm >/dev/null
}

provide_nvdisasm() {
    has_nvdisasm || install_nvdisasm "$(private_toolkit)"
}

has_nvcc() {
    [[ -x $(loaded_toolkit)/bin/nvcc ]] || command -v nvcc >/dev/null
}

# Prints why no toolkit with nvcc is fetched in place of the suitable one that has none, or nothing.
obstacle_to_nvcc() {
    local toolkit absent="NVIDIA's wheels of CUDA 12 have no nvcc"
    toolkit=$(loaded_toolkit)
    if [[ -n ${KERNELPAD_CUDA:-} ]]; then
        echo "KERNELPAD_CUDA names $toolkit, which has none. Unset it to have one fetched, or put nvcc on the PATH."
    elif [[ $(version_to_fetch) == 12.* ]]; then
        echo "$absent. Install CUDA Toolkit $(nvrtc_version "$toolkit"), and put its bin folder on the PATH."
    elif [[ -z ${KERNELPAD_CUDA_VERSION:-} && $toolkit == "$(private_toolkit)" && $(nvrtc_version "$toolkit") == 12.* ]]; then
        # It may have been chosen for GPUs that are elsewhere.
        echo "$absent. Set KERNELPAD_CUDA_VERSION=13.0 to fetch that version instead, or put nvcc on the PATH."
    fi
}

# Only whole programs need nvcc, so a failed download stops nothing.
provide_nvcc() {
    local obstacle
    if ! has_nvcc; then
        obstacle=$(obstacle_to_nvcc)
        if [[ -z $obstacle ]]; then
            say "That toolkit has no nvcc, which whole programs need."
            set +e
            install_wheels 13.0 "$(private_toolkit)"
            set -e
            has_nvcc || obstacle="It could not be fetched."
        fi
        [[ -z $obstacle ]] || say "Whole programs cannot be built, because there is no nvcc. $obstacle"
    fi
    command -v g++ >/dev/null || say "nvcc needs g++, which is missing. Install the package g++."
}

provide_toolkit() {
    local driver capability # The functions above read these.
    driver=$(lowest_of_gpus driver_version)
    capability=$(lowest_of_gpus compute_cap)
    if [[ -n $driver ]] && is_older "$driver" 525; then
        say "Driver $driver is too old for CUDA 12. Kernels will compile, but need driver 525 or later to run."
    fi

    if [[ -n ${KERNELPAD_CUDA:-} ]]; then
        check_chosen_toolkit "$KERNELPAD_CUDA"
    elif ! has_suitable_toolkit; then
        wheels_of "$(version_to_fetch)" >/dev/null ||
            fail "CUDA $(version_to_fetch) cannot be fetched. KERNELPAD_CUDA_VERSION may be 12.8, 12.9 or 13.0."
        install_wheels "$(version_to_fetch)" "$(private_toolkit)"
    fi
    provide_nvcc
}
