name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:
  schedule:
    - cron: "17 3 * * *"

permissions:
  contents: read

env:
  # The instruction counts of the benchmark gate are those of this compiler.
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  checks:
    if: github.event_name != 'schedule'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile default
      # The tests of real agents run in bubblewrap, which needs user namespaces.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  fuzz:
    if: github.event_name == 'schedule'
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile default
      - run: cargo install cargo-fuzz --locked
      - run: fuzz/run -- -max_total_time=600
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: findings
          path: fuzz/.crate/artifacts
          include-hidden-files: true
