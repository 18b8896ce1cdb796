name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      matrix:
        node: [20, 22, 24]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
      - uses: mamba-org/setup-micromamba@v2
      - name: Let Envoy listen on ports 80 and 443 of loopback
        run: sudo sysctl net.ipv4.ip_unprivileged_port_start=80
      - name: Run every check, but skip the tests on other projects' files, which are not in this repository
        run: .ci/run --without-data
