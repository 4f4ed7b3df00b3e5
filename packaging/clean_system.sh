#!/usr/bin/env bash
# Usage, as root: clean_system.sh [DIRECTORY]
# On a fresh Debian 12 in DIRECTORY, a non-root user clones this repository's HEAD, installs the toolchain, runs the
# README's two commands, installs, and makes the .deb. A second fresh system then installs that. Later runs build
# incrementally.
set -euo pipefail
cd "$(dirname "$0")/.."

((EUID == 0)) || { echo "debootstrap and chroot need root." >&2 && exit 1; }
micromamba=$(command -v micromamba) || { echo "The toolchain needs micromamba; install it first." >&2 && exit 1; }
systems=$(realpath -m "${1:-build-clean-system}")

# Runs the script on standard input in chroot $1 as user $2, in private mount and PID namespaces.
run_in_chroot() {
  # shellcheck disable=SC2016
  unshare --mount --pid --fork --kill-child sh -ec '
    mount -t proc proc "$1/proc" && mount --rbind /dev "$1/dev"
    exec chroot "$1" env -i /usr/sbin/runuser --login "$2" --command "$3"' - \
    "$systems/$1" "$2" "set -euxo pipefail; $(cat)" </dev/null
}

if [[ ! -d $systems/bare ]]; then
  mkdir -p "$systems"
  debootstrap --variant=minbase bookworm "$systems/unfinished" ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"}
  # Copy the host's name resolution and certificates.
  cp -RL --parents /etc/hosts /etc/resolv.conf "$systems/unfinished"
  [[ ! -d /usr/local/share/ca-certificates ]] || cp -RL --parents /usr/local/share/ca-certificates "$systems/unfinished"
  mv "$systems/unfinished" "$systems/bare"
fi

if [[ ! -f $systems/builder/etc/sudoers.d/tester ]]; then
  cp -aT "$systems/bare" "$systems/builder"
  run_in_chroot builder root <<'END'
apt-get update -qq
apt-get install -y -qq --no-install-recommends binutils ca-certificates git libc6-dev sudo
useradd --create-home --shell /bin/bash tester
echo 'tester ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/tester
END
fi

cp "$micromamba" "$systems/builder/usr/local/bin"
origin=$systems/builder/home/tester/origin.git
rm -rf "$origin"
git clone --quiet --bare --no-local . "$origin"
chown -R --reference "$(dirname "$origin")" "$origin"

run_in_chroot builder tester <<'END'
[[ -d headroom ]] || git clone --quiet file://$HOME/origin.git headroom
cd headroom
git fetch --quiet origin HEAD
git checkout --quiet FETCH_HEAD
packaging/toolchain.sh ~/tools
PATH=~/tools/bin:$PATH
# Unlike Debian's, this Node.js does not read the system's certificates.
export NODE_EXTRA_CA_CERTS=/etc/ssl/certs/ca-certificates.crt
./dev demo
./dev test
sudo ~/tools/bin/cmake --install build >/dev/null
packaging/check_installed.sh /usr/local
rm -f build/*.deb
./dev package deb
END

rm -rf --one-file-system "$systems/user"
cp -a "$systems/bare" "$systems/user"
cp "$systems"/builder/home/tester/headroom/build/*.deb packaging/check_installed.sh "$systems/user/tmp"
run_in_chroot user root <<'END'
apt-get update -qq
apt-get install -y -qq --no-install-recommends /tmp/headroom_*.deb
/tmp/check_installed.sh /usr
END
echo "The README's commands, the installation and the package all work on a fresh Debian 12."
