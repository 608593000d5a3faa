#!/usr/bin/env bash
# Makes the Python wheel out of a portable archive of kpad. Usage: wheel.sh ARCHIVE VERSION FOLDER
set -euo pipefail
archive=$1 version=$2 folder=$3
root=$(cd "$(dirname "$0")/.." && pwd)
staging=$(mktemp --directory)
trap 'rm -r "$staging"' EXIT

package=$staging/kernelpad
info=$staging/kernelpad-$version.dist-info
mkdir -p "$package/portable" "$info"
cp "$root"/app/python/kernelpad/{*.py,py.typed} "$package"
tar --extract --file "$archive" --directory "$package/portable" --strip-components 1

cat >"$info/METADATA" <<END
Metadata-Version: 2.1
Name: kernelpad
Version: $version
Summary: Compile, run, check and time CUDA kernels, with or without a GPU
Requires-Python: >=3.10
Requires-Dist: numpy>=1.23
Requires-Dist: nvidia-cuda-nvdisasm>=13,<14
$(printf 'Requires-Dist: nvidia-cuda-%s==13.0.*\n' nvrtc runtime cccl crt cupti)
END
# kpad brings its own C library, so this is only as new as NVIDIA's wheels need.
cat >"$info/WHEEL" <<END
Wheel-Version: 1.0
Generator: kernelpad
Root-Is-Purelib: false
Tag: py3-none-manylinux_2_28_$(uname -m)
END
cat >"$info/entry_points.txt" <<END
[console_scripts]
kpad = kernelpad.command:main
END
/usr/bin/python3 -m wheel pack "$staging" --dest-dir "$folder"
