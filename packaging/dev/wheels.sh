# shellcheck shell=bash
# Makes a small CUDA Toolkit out of NVIDIA's own wheels.

# There is no wheel of nvdisasm older than this.
nvdisasm_wheel=nvidia-cuda-nvdisasm==13.2.86

# Prints the wheels of a CUDA version. cu12's nvcc wheel has no nvcc, and is there for the crt/ headers.
wheels_of() {
    case $1 in
    13.0)
        printf 'nvidia-cuda-%s\n' nvrtc==13.0.88 runtime==13.0.96 cccl==13.0.85 crt==13.0.88 cupti==13.0.85 \
            nvcc==13.0.88 culibos==13.0.85 profiler-api==13.0.85
        printf 'nvidia-%s\n' nvvm==13.0.88 nvtx==13.0.85
        ;;
    12.9)
        printf 'nvidia-cuda-%s\n' nvrtc-cu12==12.9.86 runtime-cu12==12.9.79 cccl-cu12==12.9.27 nvcc-cu12==12.9.86 \
            cupti-cu12==12.9.79
        ;;
    12.8)
        printf 'nvidia-cuda-%s\n' nvrtc-cu12==12.8.93 runtime-cu12==12.8.90 cccl-cu12==12.8.90 nvcc-cu12==12.8.93 \
            cupti-cu12==12.8.90
        ;;
    13.[1-9] | 13.[1-9][0-9])
        # NVIDIA's own list of the parts of that version, with the newest nvdisasm for its newest targets.
        echo "cuda-toolkit[nvrtc,cudart,cccl,crt,cupti,nvcc,culibos,profiler,nvvm,nvtx]==$1.*"
        echo "${nvdisasm_wheel/==/>=}"
        return
        ;;
    *)
        return 1
        ;;
    esac
    echo "$nvdisasm_wheel"
}

# Sets $python to one that has pip: the system's, or else that of the PATH, as in a conda environment.
provide_pip() {
    for python in /usr/bin/python3 python3; do
        ! "$python" -m pip --version >/dev/null 2>&1 || return 0
    done
    python=/usr/bin/python3
    install_packages python3-pip ca-certificates
}

# Downloading changes no Python environment, so it is allowed where the system manages its own (PEP 668).
download_wheels() {
    "$python" -m pip download --quiet --disable-pip-version-check --only-binary :all: --dest "$@"
}

# Moves nvcc from the unpacked wheels in $1 to toolkit $2. It finds its parts by their places, and looks in lib64.
arrange_nvcc() {
    local unpacked=$1 toolkit=$2 library
    cp --recursive --link --force "$unpacked"/{bin,nvvm} "$toolkit"
    find "$toolkit"/{bin,nvvm/bin} -maxdepth 1 -type f ! -name '*.*' -exec chmod 755 {} +
    ln --symbolic lib "$toolkit/lib64"
    # A wheel can hold no link, and the linker looks for these names.
    for library in "$toolkit"/lib/lib{cudart,cupti,nvrtc,nvvm}.so.*; do
        ln --symbolic "${library##*/}" "${library%.*}"
    done
}

# Merges the wheels in folder $1, which keep their files in nvidia/PART/{include,lib,bin}, into the new folder $2.
merge_wheels() {
    local downloads=$1 toolkit=$2 wheel folder
    for wheel in "$downloads"/*.whl; do
        "$python" -m zipfile --extract "$wheel" "$downloads"
    done
    mkdir -p "$toolkit"/{include,lib,bin}
    find "$downloads/nvidia" \( -name __init__.py -o -name '*.a' -o -name '*.alt.so*' \) \
        ! -name libcudart_static.a ! -name libcudadevrt.a ! -name libculibos.a -delete
    for folder in "$downloads"/nvidia/*/{include,lib}; do
        [[ ! -d $folder ]] || cp --recursive --link --force "$folder" "$toolkit"
    done
    [[ ! -f $downloads/nvidia/cu13/bin/nvcc ]] || arrange_nvcc "$downloads/nvidia/cu13" "$toolkit"
    install "$downloads"/nvidia/*/bin/nvdisasm "$toolkit/bin"
    for folder in "$downloads"/*.dist-info; do
        find "$folder" -iname 'license*' -type f \
            -exec install -D --mode 644 {} "$toolkit/licenses/$(basename "$folder" .dist-info).txt" \;
    done
}

# Puts CUDA version $1 in folder $2. The folder appears by rename, so a failure leaves what was there.
# The body is a subshell, for the sake of the trap. Never call it as a condition, where set -e would be ignored.
install_wheels() (
    local version=$1 target=$2 wheels python
    set -e
    mapfile -t wheels < <(wheels_of "$version")
    provide_pip
    say "Unpacking NVIDIA's wheels into $target: ${wheels[*]}"

    mkdir -p "$(dirname "$target")"
    staging=$(mktemp --directory "$target.partial.XXXXXX")
    trap 'rm -rf "$staging"' EXIT
    download_wheels "$staging/wheels" "${wheels[@]}" ||
        fail "pip could not download the wheels. Try again, or set KERNELPAD_CUDA to the folder of a CUDA Toolkit."
    merge_wheels "$staging/wheels" "$staging/new"
    [[ ! -e $target && ! -L $target ]] || mv --no-target-directory "$target" "$staging/old"
    mv --no-target-directory "$staging/new" "$target"
)

# Adds nvdisasm alone to folder $1. Only the SASS views need it, so a failed download stops nothing.
install_nvdisasm() (
    local target=$1 python
    provide_pip
    say "Unpacking NVIDIA's wheel into $target: $nvdisasm_wheel"

    mkdir -p "$target"/{bin,licenses}
    staging=$(mktemp --directory "$target.partial.XXXXXX")
    trap 'rm -rf "$staging"' EXIT
    if ! download_wheels "$staging/wheels" "$nvdisasm_wheel"; then
        say "pip could not download it, so no SASS can be shown. Try again later, or put nvdisasm on the PATH."
        return
    fi
    merge_wheels "$staging/wheels" "$staging/new"
    mv "$staging"/new/licenses/* "$target/licenses"
    mv "$staging/new/bin/nvdisasm" "$target/bin"
)

# Puts the headers of CUTLASS in the new folder $1.
install_cutlass() (
    local target=$1 wheel=nvidia-cutlass==4.2.0.0 python
    set -e
    provide_pip
    say "Unpacking the headers of NVIDIA's wheel into $target: $wheel, under its BSD licence"
    mkdir -p "$(dirname "$target")"
    staging=$(mktemp --directory "$target.partial.XXXXXX")
    trap 'rm -rf "$staging"' EXIT
    download_wheels "$staging" --no-deps "$wheel" ||
        fail "pip could not download the wheel. Try again, or set CUTLASS_PATH to a copy of CUTLASS."
    "$python" -m zipfile --extract "$staging"/*.whl "$staging"
    mkdir -p "$staging/new/tools/util"
    mv "$staging/cutlass_library/source/include" "$staging/new"
    mv "$staging/cutlass_library/source/tools/util/include" "$staging/new/tools/util"
    find "$staging"/*.dist-info -iname 'license*' -type f -exec cp {} "$staging/new/LICENSE.txt" \;
    mv --no-target-directory "$staging/new" "$target"
)
