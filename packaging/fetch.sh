# shellcheck shell=bash
# What `kpad doctor --install` runs, after dev/'s messages.sh, wheels.sh and toolkit.sh. All four are built into the program.
# Given a folder, it fetches CUTLASS into that instead.

# It runs as an ordinary user, so it can only say what is missing.
install_packages() {
    fail "Fetching needs Python with pip. Activate a conda or virtual environment, or install the package python3-pip."
}

set -euo pipefail
if [[ -n $1 ]]; then
    install_cutlass "$1"
else
    provide_toolkit
    provide_nvdisasm
fi
