#!/usr/bin/env bash
# Makes the manual's pictures from the real window. Usage: pictures.sh FOLDER_OF_THE_PROGRAMS
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
# shellcheck source=packaging/dev/messages.sh
source "$root/packaging/dev/messages.sh"

readonly width=1280 height=800
programs=$(realpath "${1:?Name the folder that holds kernelpad and kpad.}")
if [[ -z ${KERNELPAD_PICTURE_SCREEN:-} ]]; then
    KERNELPAD_PICTURE_SCREEN=1 exec xvfb-run --auto-servernum --server-args "-screen 0 ${width}x${height}x24 -dpi 96" \
        "${BASH_SOURCE[0]}" "$programs"
fi

# A temporary home keeps this user's files, caches and paths out of the pictures. Only a fetched compiler is shared.
private_toolkit=${XDG_DATA_HOME:-$HOME/.local/share}/kernelpad/cuda
home=$(mktemp --directory)
window=
trap 'close_window; rm -rf "$home"' EXIT
unset "${!XDG_@}" KERNELPAD_CACHE_DIR WAYLAND_DISPLAY
export HOME=$home TMPDIR=$home XDG_RUNTIME_DIR=$home QT_QPA_PLATFORM=xcb
mkdir -p "$home/.config/kernelpad" "$home/.local/share/kernelpad"
[[ ! -d $private_toolkit ]] || ln -s "$private_toolkit" "$home/.local/share/kernelpad/cuda"
cd "$home"

family_of() {
    local child
    echo "$1"
    for child in $(pgrep --parent "$1"); do
        family_of "$child"
    done
}

# The clock ticks that the window, its workers and their compilers have used, including those that have ended.
ticks_used() {
    local process
    for process in $(family_of "$window"); do
        cat "/proc/$process/stat" 2>/dev/null || true
    done | awk '{ sum += $14 + $15 + $16 + $17 } END { print sum + 0 }'
}

wait_until_idle() {
    local before
    for _ in {1..120}; do
        before=$(ticks_used)
        sleep 1
        (($(ticks_used) - before > 4)) || return 0
    done
    fail "The window is still busy after two minutes."
}

close_window() {
    [[ -n $window ]] || return 0
    kill "$window"
    wait "$window" || true
    window=
}

# Takes the window's arguments. No window manager runs, so the size and the focus are set here.
open_window() {
    close_window
    rm -rf "$home/.local/state"
    echo '{"format": 1, "theme": "dark", "device": "cpu", "shows_assembly": false}' >"$home/.config/kernelpad/settings.json"
    "$programs/kernelpad" "$@" &
    window=$!
    local id
    id=$(timeout 60 xdotool search --sync --limit 1 --onlyvisible --pid "$window")
    xdotool windowmove "$id" 0 0 windowsize "$id" "$width" "$height" windowfocus "$id" mousemove 30 600
    wait_until_idle
}

press() {
    local key
    for key in "$@"; do
        xdotool key "$key"
        wait_until_idle
    done
}

# Drags the line between the editor and the results to this height.
split_at() {
    xdotool mousemove 600 517 mousedown 1 mousemove 600 "$1" sleep 0.2 mouseup 1 mousemove 30 600
    wait_until_idle
}

# Takes the file, and the height to keep. The pictures are built into the program, so they are reduced to a palette.
save() {
    mkdir -p "$(dirname "$root/docs/$1")"
    import -window root -crop "${width}x${2:-$height}+0+0" +dither -colors 255 -strip -quality 95 "PNG8:$root/docs/$1"
    say "docs/$1"
}

# Each code block of the tutorial that starts with a file's name in a comment is that file.
awk '/^```/ { file = ""; first = 1; next }
     first && /^(\/\/|#) [a-z]+\.(cu|kpad)$/ { file = $2 }
     { first = 0 }
     file { print > file }' "$root/docs/tutorial.md"
cp -r "$root/resources/examples" examples

open_window add.cu
split_at 290
press F5 alt+2
save images/first-run.png

open_window transpose.kpad
press F6
save images/race.png

sed -i '/tile\[y\]\[x\] =/a\    __syncthreads();' transpose.cu
open_window transpose.kpad
press F7
save images/profile.png

sed -i -e 's/^format = 1/format = 2/' -e '$a predict_at = "n=4096"' transpose.kpad
open_window transpose.kpad
press F5 alt+1
save guide/images/prediction.png

cat >sum.cu <<'END_OF_SOURCE'
// Each block adds up its 64 elements, but the loop ends a round too soon.
__global__ void sum(const int* in, int* out) {
    __shared__ int part[64];
    int t = threadIdx.x;
    part[t] = in[blockIdx.x * 64 + t];
    __syncthreads();
    for (int reach = 32; reach > 1; reach /= 2) {
        if (t < reach)
            part[t] += part[t + reach];
        __syncthreads();
    }
    if (t == 0)
        out[blockIdx.x] = part[0];
}
END_OF_SOURCE
printf '%s\n' 'format = 1' 'source = "sum.cu"' '[launch.sum]' 'grid = "4"' 'block = "64"' >sum.kpad
open_window sum.kpad
press ctrl+F5 alt+Return alt+Up
xdotool mousemove 295 527 click 1 mousemove 30 600
wait_until_idle
save guide/images/debugger.png

open_window examples/08_program/program.kpad
press ctrl+p
save guide/images/assembly.png 517

open_window examples/00_primes/primes.kpad
split_at 430
press F5
save guide/images/program.png

open_window examples/09_heat/heat.kpad
split_at 290
xdotool key F9 sleep 8
press F9
save guide/images/heat.png

open_window
press ctrl+4
save guide/images/lesson.png

"$programs/kpad" cache precompile examples/0[1-7]* --arch sm_80 --arch sm_90 >/dev/null
open_window
press ctrl+3 Down Down
save guide/images/cache.png
