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
