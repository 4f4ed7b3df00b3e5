#!/usr/bin/env bash
# Usage: build_image.sh CACHE_DIRECTORY
# Writes vmlinuz and root.img (a minimal Debian with systemd and HTCondor) to CACHE_DIRECTORY, unless they exist.
set -euo pipefail
cache_directory=$1
root_directory=$cache_directory/root
suite=forky # The first Debian release with HTCondor 25.

fail() { echo "build_image.sh: $*" >&2 && exit 1; }

get_mirror() {
  # shellcheck disable=SC2016 # apt expands $(REPO_URI).
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Identifier: Packages' | sed -n 1p
}

extract_kernel() {
  local package download_directory=$cache_directory/kernel
  package=$(apt-cache depends linux-image-cloud-amd64 | awk '$1 == "Depends:" && /linux-image/ { print $2; exit }')
  rm -rf "$download_directory" && mkdir "$download_directory"
  (cd "$download_directory" && apt-get download -qq "$package")
  dpkg-deb --fsys-tarfile "$download_directory"/*.deb | tar -x -C "$download_directory" ./boot
  grep -qx CONFIG_BLK_DEV_NVME=y "$download_directory"/boot/config-* ||
    fail "$package needs an initrd for NVMe; copy Debian 12's cloud kernel to $cache_directory/vmlinuz"
  mv "$download_directory"/boot/vmlinuz-* "$cache_directory/vmlinuz"
  rm -r "$download_directory"
}

# Maintainer scripts need /proc. It is read-only, so that they cannot change the host's kernel settings.
run_in_root() {
  # shellcheck disable=SC2016 # The inner shell expands $0 and $@.
  DEBIAN_FRONTEND=noninteractive unshare --mount \
    sh -c 'mount -t proc -o ro proc "$0/proc" && exec chroot "$0" "$@"' "$root_directory" "$@"
}

install_packages() {
  local mirror=${DEBIAN_MIRROR:-$(get_mirror)}
  [[ -n $mirror ]] || fail "apt lists no Debian mirror; run apt-get update, or set DEBIAN_MIRROR to a mirror's URL"
  rm -rf --one-file-system "$root_directory"
  # Debian 12's debootstrap may lack a script named after the suite; every release uses that of sid.
  unshare --mount debootstrap --variant=minbase "$suite" "$root_directory" "$mirror" /usr/share/debootstrap/scripts/sid
  printf '#!/bin/sh\nexit 101\n' | install -m 755 /dev/stdin "$root_directory/usr/sbin/policy-rc.d"
  echo force-unsafe-io >"$root_directory/etc/dpkg/dpkg.cfg.d/unsafe-io"
  # A snapshot mirror has expired Release files, so these settings must match the host's.
  apt-config dump Acquire::Check-Valid-Until Acquire::Check-Date >"$root_directory/etc/apt/apt.conf.d/90-host"
  run_in_root apt-get update
  run_in_root apt-get install -y --no-install-recommends systemd systemd-sysv condor procps iproute2 mount util-linux
  run_in_root apt-get clean
}

configure_system() {
  echo node1.example.org >"$root_directory/etc/hostname"
  echo '127.0.0.1 node1.example.org node1 localhost' >"$root_directory/etc/hosts"
  : >"$root_directory/etc/resolv.conf"
  echo '/dev/nvme0n1 / ext4 defaults,noatime 0 0' >"$root_directory/etc/fstab"
  cat >"$root_directory/etc/systemd/system/experiment.service" <<'UNIT'
[Unit]
Description=Unpack the archive on the second disk and run its script
After=basic.target
SuccessAction=poweroff-immediate
FailureAction=poweroff-immediate
[Service]
ExecStart=/bin/sh -c 'mkdir /input && tar -xf /dev/nvme0n2 -C /input && exec bash /input/main.sh'
OOMScoreAdjust=-1000
StandardOutput=tty
TTYPath=/dev/ttyS0
UNIT
}

mkdir -p "$cache_directory"
[[ -f $cache_directory/vmlinuz ]] || extract_kernel
if [[ ! -f $cache_directory/root.img ]]; then
  ((EUID == 0)) || fail "debootstrap needs root; run once: sudo $0 $cache_directory"
  install_packages
  configure_system
  mke2fs -qF -t ext4 -E lazy_itable_init=0 -d "$root_directory" "$cache_directory/root.img.partial" 4G
  mv "$cache_directory/root.img.partial" "$cache_directory/root.img"
  rm -rf --one-file-system "$root_directory"
fi
