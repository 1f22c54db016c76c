name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    # As root on Debian, the tasks install Chromium, Firefox and a software Vulkan driver themselves.
    container: &container
      image: rust:1.95-bookworm
      options: --init --shm-size=1g
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - &node
        uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup component add clippy rustfmt
      - uses: Swatinem/rust-cache@v2
      - run: .ci/run
        env:
          # The folder that is cached. Without this, a fresh clone builds in the home folder.
          CARGO_TARGET_DIR: ${{ github.workspace }}/target

  site:
    runs-on: ubuntu-24.04
    container: *container
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - *node
      - uses: Swatinem/rust-cache@v2
      - run: cargo xtask web
      - run: npm --prefix web run weigh
      - uses: actions/upload-artifact@v5
        with:
          name: site
          path: web/dist
          if-no-files-found: error
