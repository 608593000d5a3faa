# shellcheck shell=bash
# System packages. The names are the same on Debian 12, Debian 13 and Ubuntu 24.04.

# shellcheck disable=SC2034 # dev.sh reads the lists.
{
    kpad_packages=(
        g++ cmake ninja-build ccache pkg-config python3
        libspdlog-dev libfmt-dev libcli11-dev nlohmann-json3-dev libtomlplusplus-dev libdw-dev libelf-dev libssl-dev
        libzstd-dev liblz4-dev libiberty-dev libpng-dev libjpeg-dev zlib1g-dev libsqlite3-dev libcbor-dev
        rapidjson-dev libutfcpp-dev libseccomp-dev
    )
    window_packages=(
        qt6-base-dev qt6-svg-dev qt6-charts-dev qt6-qpa-plugins libqt6opengl6-dev libgl-dev libqscintilla2-qt6-dev
        fonts-dejavu-core fonts-inter
    )
    test_packages=(python3-numpy python3-pil)
    # Other versions of the clang tools format differently and know other checks.
    lint_packages=(clang-format-14 clang-tidy-22 shellcheck python3 mypy git opencl-clhpp-headers)
}

# Prints those of the named packages that no installed package is or provides.
missing_packages() {
    local installed package
    installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package} ${Provides} \n' |
        grep '^installed ' | tr ',\n' '  ')
    for package in "$@"; do
        [[ $installed == *" $package "* ]] || echo "$package"
    done
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        sudo "$@"
    fi
}

# CMake stands for the age of all: a release whose own is too old also lacks the compiler and the libraries.
require_recent_release() {
    local cmake
    cmake=$(LC_ALL=C apt-cache policy cmake | sed -nE 's/^ *Candidate: ([0-9]+\.[0-9]+).*/\1/p')
    if [[ -n $cmake ]] && is_older "$cmake" 3.25; then
        fail "This system's packages are too old: its CMake is $cmake. Building needs Debian 12, Ubuntu 24.04 or later." \
            "To use kpad here, run 'packaging/dev.sh kpad' on such a system or in a container of one, and unpack" \
            "the portable archive that it writes. See docs/guide/installing.md."
    fi
}

install_packages() {
    if ! command -v apt-get >/dev/null; then
        say "This system has no apt-get. Going on as if it had its own forms of: $*"
        return
    fi
    local missing
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]} > 0)) || return 0
    if ((EUID != 0)) && ! command -v sudo >/dev/null; then
        fail "Packages are missing and there is no sudo. As root, run: apt-get install ${missing[*]}"
    fi
    say "Installing with apt-get: ${missing[*]}"
    # One broken third-party source fails the update, though the lists that matter arrived.
    as_root apt-get -qq update || say "Some package lists could not be updated."
    require_recent_release
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300 \
        install --yes --no-install-recommends "${missing[@]}" ||
        fail "apt-get could not install: ${missing[*]}. On Ubuntu, some are in the 'universe' component."
}
