# What the tarball is built with: a glibc older than AlmaLinux 9's, and libraries that need nothing newer.
channels: [conda-forge]
dependencies:
  - gxx_linux-64=16
  - sysroot_linux-64=2.28
  - patchelf
  - pkg-config
  - bzip2=1.0
  - cli11=2.7
  - eigen=5.0
  - fmt=12.2
  - libabseil=20260526
  - libarchive=3.8
  - libboost-devel=1.91
  - nlohmann_json=3.12
  - pcre2=10.47
  - pugixml=1.15
  - simdjson=4.6
  - tbb-devel=2023.1
  - xxhash=0.8
  - xz=5.8
  - yaml-cpp=0.8
  - zlib=1.3
  - zstd=1.5
