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
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    env:
      # The runner has it already, and Ubuntu's own Chromium is a snap.
      STEPWELL_CHROMIUM: /usr/bin/google-chrome
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # The package is also installed from this clone.
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: "20.20"
          cache: npm
      - run: npm install --global npm@11
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run
