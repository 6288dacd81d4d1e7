name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --shm-size=1g # for MPI and the browser
    timeout-minutes: 60
    env:
      CCACHE_DIR: /var/cache/ccache
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: /var/cache/ccache
          key: ccache-${{ github.sha }}
          restore-keys: ccache-
      - run: .ci/run

  # As docs/install.md has it. Precompiled headers would hide a missing include.
  plain-build:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: >
          apt-get update && apt-get install -y --no-install-recommends g++ cmake ninja-build pkgconf
          libboost-context-dev libcli11-dev libfmt-dev libgmp-dev libisl-dev libutf8proc-dev
          libxxhash-dev nlohmann-json3-dev
      - run: cmake -B build -G Ninja && cmake --build build
      - run: build/bin/weir run examples/dft.py N=64 M=128 --random --check
