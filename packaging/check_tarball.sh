#!/usr/bin/env bash
# Usage: check_tarball.sh TARBALL TOOLS
# Checks that the tarball needs nothing that AlmaLinux 9 lacks. TOOLS is the environment that built it.
set -euo pipefail

# The glibc and libgcc symbol versions of AlmaLinux 9.
max_versions=(GLIBC_2.34 GCC_7.0.0)
tools=$(realpath "$2")/x86_64-conda-linux-gnu

fail() { echo "$1" >&2 && exit 1; }

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix="$scratch/moved here"
mkdir "$prefix"
tar -xzf "$1" -C "$prefix" --strip-components 1
headers=$(objdump --private-headers "$prefix/bin/headroom" "$prefix"/lib/headroom/*)

for allowed in "${max_versions[@]}"; do
  needed=$(grep -oE "\b${allowed%_*}_[0-9.]+" <<<"$headers" | sort -V | tail -1)
  printf '%s\n' "$needed" "$allowed" | sort -CV || fail "The tarball needs $needed; AlmaLinux 9 has $allowed."
  echo "Requires $needed; the maximum is $allowed."
done
if grep -E '^ +R(UN)?PATH' <<<"$headers" | grep -E '[ :]/'; then fail "The tarball has an absolute RPATH or RUNPATH."; fi

# Run with only the older glibc and libgcc on the library path.
mkdir "$scratch/system"
cp "$tools"/sysroot/lib64/lib{c.so.6,dl.so.2,m.so.6,pthread.so.0,rt.so.1} "$2/lib/libgcc_s.so.1" "$scratch/system"
"$(dirname "$0")/check_installed.sh" "$prefix" \
  "$tools/sysroot/lib64/ld-linux-x86-64.so.2" --inhibit-cache --library-path "$scratch/system"
"$(dirname "$0")/check_installed.sh" "$prefix"
