#!/usr/bin/env bash
# Usage: toolchain.sh DIRECTORY
# Installs conda-forge's GCC, CMake and Node.js where the Debian versions are too old. Put DIRECTORY/bin on the PATH.
set -euo pipefail

command -v micromamba >/dev/null || { echo "micromamba is not on PATH; install it first." >&2 && exit 1; }
tools=$(realpath -m "${1:?usage: toolchain.sh DIRECTORY}")

# Each tool has a separate prefix, so that its libraries do not shadow Debian's.
create_environment() {
  [[ -d $tools/$1 ]] || micromamba create --quiet --yes --prefix "$tools/$1" --channel conda-forge "$2"
}
create_environment gcc gxx_impl_linux-64=16
create_environment cmake cmake=4.4
create_environment node nodejs=26

mkdir -p "$tools/bin"
ln -sf "$tools"/cmake/bin/{cmake,cpack,ctest} "$tools"/node/bin/{node,npm} "$tools/bin"
for tool in gcc-ar gcc-ranlib; do ln -sf "$tools/gcc/bin/x86_64-conda-linux-gnu-$tool" "$tools/bin/$tool"; done
cat >"$tools/bin/c++" <<END
#!/bin/sh
exec "$tools/gcc/bin/x86_64-conda-linux-gnu-g++" --sysroot=/ -idirafter /usr/include/x86_64-linux-gnu \\
  -B/usr/lib/x86_64-linux-gnu -Wl,-rpath,"$tools/gcc/lib",-rpath-link,/usr/lib/x86_64-linux-gnu "\$@"
END
chmod +x "$tools/bin/c++"
