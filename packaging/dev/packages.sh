# shellcheck shell=bash
# System packages. The names are the same on Debian 12, Debian 13 and Ubuntu 24.04.

# shellcheck disable=SC2034 # dev.sh reads the lists.
{
    kpad_packages=(
        g++ cmake ninja-build ccache pkg-config python3
        libspdlog-dev libfmt-dev libcli11-dev nlohmann-json3-dev libtomlplusplus-dev libdw-dev libelf-dev libssl-dev
        libzstd-dev liblz4-dev libiberty-dev libpng-dev libjpeg-dev zlib1g-dev libsqlite3-dev libcbor-dev
        rapidjson-dev libutfcpp-dev libseccomp-dev libminizip-dev
    )
    window_packages=(
        qt6-base-dev qt6-svg-dev qt6-charts-dev qt6-qpa-plugins libqt6opengl6-dev libgl-dev libqscintilla2-qt6-dev
        fonts-dejavu-core fonts-inter
    )
    test_packages=(python3-numpy python3-pil python3-pytest python3-ipython)
    lint_packages=(shellcheck mypy python3-numpy git opencl-clhpp-headers)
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

# Prints the version of package $1 that apt-get would install, or nothing.
candidate_version() {
    LC_ALL=C apt-cache policy "$1" 2>/dev/null | sed -nE 's/^ *Candidate: ([0-9]+:)?([0-9]+\.[0-9]+).*/\2/p' || true
}

# CMake stands for the age of all: a release whose own is too old also lacks the compiler and the libraries.
require_recent_release() {
    local cmake
    cmake=$(candidate_version cmake)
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

# Puts clang tool $1 of version $2 on the PATH as NAME-MAJOR, since other versions format differently and know other
# checks. It comes from its wheel on a release that has no such package.
provide_clang_tool() {
    local name=$1-${2%%.*} folder python
    folder=$(dirname "$(private_toolkit)")/lint/$name
    PATH=$PATH:$folder
    if command -v "$name" >/dev/null; then
        return
    elif [[ -n $(candidate_version "$name") ]]; then
        install_packages "$name"
    else
        provide_pip
        say "Unpacking the wheel $1==$2 into $folder"
        "$python" -m pip install --quiet --disable-pip-version-check --only-binary :all: --target "$folder" "$1==$2"
        ln --symbolic "${1/-/_}/data/bin/$1" "$folder/$name"
    fi
}
