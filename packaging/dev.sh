#!/usr/bin/env bash
# Takes a fresh Debian 12 or 13, or Ubuntu 24.04, to a built, running or tested Kernelpad.
# See docs/internals/contributing.md.
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
# shellcheck source=packaging/dev/messages.sh
source "$root/packaging/dev/messages.sh"
# shellcheck source=packaging/dev/packages.sh
source "$root/packaging/dev/packages.sh"
# shellcheck source=packaging/dev/wheels.sh
source "$root/packaging/dev/wheels.sh"
# shellcheck source=packaging/dev/toolkit.sh
source "$root/packaging/dev/toolkit.sh"

usage() {
    cat <<'END'
Usage: packaging/dev.sh COMMAND

  setup                 install what is missing: system packages, CUDA's compilers if no toolkit suits, and nvdisasm
  build [-DNAME=VALUE]  set up, then build everything in build/
  run [FILE]            set up, build the programs and open the window
  kpad                  build kpad alone, without Qt, in build/kpad/, and write its portable archive there
  test [-DNAME=VALUE]   set up, build everything and run the tests without a display
  package               set up, build, and write the .deb packages, the portable kpad and the wheel to build/packages/
  pictures [FOLDER]     make the manual's pictures, with a new build or with the programs in FOLDER
  lint [FILE...]        check format and style, of every file unless some are named

  KERNELPAD_CUDA=FOLDER         use this CUDA Toolkit and no other
  KERNELPAD_CUDA_VERSION=12.8   use this version, and fetch it if need be (12.8, 12.9 or 13.N)
END
}

# Takes system packages that the command needs besides those of the build.
set_up() {
    install_packages "${kpad_packages[@]}" "${window_packages[@]}" "$@"
    provide_toolkit
    provide_nvdisasm
}

configure() {
    local generator=(-G Ninja)
    [[ ! -f $folder/CMakeCache.txt ]] || generator=()
    cmake -S "$root" -B "$folder" "${generator[@]}" "$@"
}

# Ninja's default of two more jobs than cores gains nothing here, and a job can take a gigabyte.
build() {
    cmake --build "$folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$@"
}

# Takes the folder to write it in.
pack_kpad() {
    "$folder/bin/kpad" device pack "$1/$("$folder/bin/kpad" --version | tr ' ' -)-$(uname -m).tar.gz"
}

folder=$root/build
command=${1:-}
shift || true
case $command in
setup)
    set_up
    ;;
build)
    set_up
    configure "$@"
    build
    ;;
run)
    set_up
    configure
    build --target kernelpad manual_pages # All that is installed.
    exec "$root/build/bin/kernelpad" "$@"
    ;;
kpad)
    window_packages=()
    folder=$root/build/kpad
    set_up
    configure -DKERNELPAD_WINDOW=OFF -DKERNELPAD_TESTS=OFF "$@"
    build --target kpad
    pack_kpad "$folder"
    ;;
test)
    # Where an init system runs, installing sshd would also open a port. Its test is then skipped unless it is there.
    [[ -d /run/systemd/system ]] || test_packages+=(openssh-server)
    set_up "${test_packages[@]}"
    provide_cutlass
    configure "$@"
    build
    cd "$root"
    QT_QPA_PLATFORM=offscreen exec ctest --test-dir build --parallel 2 --output-on-failure --no-tests=error
    ;;
package)
    set_up dpkg-dev file python3-wheel
    configure
    build --target kernelpad manual_pages
    cd "$root/build"
    cpack
    pack_kpad packages
    version=$(bin/kpad --version | cut -d ' ' -f 2)
    "$root/packaging/wheel.sh" "packages/kpad-$version-$(uname -m).tar.gz" "$version" packages
    ;;
pictures)
    set_up xvfb xauth xdotool imagemagick procps
    if (($# == 0)); then
        configure
        build --target kernelpad kpad
    fi
    exec "$root/packaging/pictures.sh" "${1:-$root/build/bin}"
    ;;
lint)
    set_up "${lint_packages[@]}"
    provide_clang_tool clang-format 14.0.6
    provide_clang_tool clang-tidy 22.1.8
    [[ -f $root/build/compile_commands.json ]] || configure
    exec /usr/bin/python3 -B "$root/packaging/lint" "$@"
    ;;
help | -h | --help)
    usage
    ;;
*)
    usage >&2
    exit 2
    ;;
esac
