name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends valgrind xvfb xdotool x11-utils
      - run: .ci/run

  # The other tests use Linux's tools.
  system:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - name: Run the cases in every mode
        run: cargo test --release --locked --no-fail-fast --test language --test benchmark_outputs --test modes_agree
      - name: Run a host whose build script compiles its scripts
        run: cargo run --release --locked -p game-host-shipped --example game-host-shipped
      - name: Make and check the release archive
        run: tools/release
      - uses: actions/upload-artifact@v4
        with:
          name: cog-${{ matrix.os }}
          path: target/dist/*.tar.gz
          if-no-files-found: error

  emulated:
    strategy:
      fail-fast: false
      matrix:
        include:
          - target: aarch64-unknown-linux-gnu
            packages: gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
          - target: x86_64-pc-windows-gnu
            packages: gcc-mingw-w64-x86-64-win32 wine wine64
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --target ${{ matrix.target }} && rustup default 1.95
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends ${{ matrix.packages }}
      - run: tools/test-target ${{ matrix.target }}

  package:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo package --workspace --locked
