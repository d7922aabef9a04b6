name: CI

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: swift:6.3-bookworm
      # The fault campaign makes a network namespace and a tmpfs of its own.
      options: --privileged
    steps:
      - run: apt-get update && apt-get install --yes bzip2 curl make python3
      - uses: actions/checkout@v4
        with:
          # `make test-api` builds the commit of release 1.0.
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: git config --global --add safe.directory '*'
      - run: bash .ci/run

  package:
    runs-on: ubuntu-24.04
    container: swift:6.3-bookworm
    steps:
      - run: apt-get update && apt-get install --yes make
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*'
      - run: make deb
      - uses: actions/upload-artifact@v4
        with:
          name: garagectl-amd64
          path: dist/*.deb

  raspberry-pi:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: make test-arm64
      - uses: actions/upload-artifact@v4
        with:
          name: garagectl-arm64
          path: dist/*.deb
