# Builds and tests the packages on each platform. A tag such as v0.2.0 also publishes them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: 1.95.0

defaults:
  run:
    shell: bash

jobs:
  checks:
    uses: ./.github/workflows/ci.yml

  crate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "v$(cargo pkgid | sed 's/.*[#@]//')" = "$GITHUB_REF_NAME"
      - run: cargo package --locked

  packages:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux-x64, runner: ubuntu-24.04 }
          - { target: linux-arm64, runner: ubuntu-24.04-arm }
          - { target: darwin-x64, runner: macos-15-intel }
          - { target: darwin-arm64, runner: macos-15 }
          - { target: win32-x64, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      DIST: target/dist-${{ matrix.target }}
      TARGET: ${{ matrix.target }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - if: matrix.target == 'linux-x64'
        run: sudo apt-get update && sudo apt-get install -y musl-tools valgrind
      - run: python packaging/build "$TARGET"
      - run: python -m pip install pytest==9.2.0 "$DIST"/*.whl
      - name: Test the packages as installed
        run: python -m pytest bindings/tests --ignore bindings/tests/test_corpus.py
      # The corpus has the answers for Linux's tools and its case-sensitive disks.
      - if: runner.os == 'Linux'
        run: python -m pytest bindings/tests/test_corpus.py
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.target }}
          path: ${{ env.DIST }}/cmdscan-*
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: [checks, crate, packages]
    strategy:
      # One job for each registry, so that one which fails can be run again by itself.
      fail-fast: false
      matrix:
        registry: [crates.io, PyPI, npm, GitHub]
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: dist-*
          path: target/artifacts

      - if: matrix.registry == 'crates.io'
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal && cargo publish --locked
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}

      - if: matrix.registry == 'PyPI'
        run: mkdir target/wheels && cp target/artifacts/*/*.whl target/wheels
      - if: matrix.registry == 'PyPI'
        uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: target/wheels
          skip-existing: true

      - if: matrix.registry == 'npm'
        uses: actions/setup-node@v4
        with:
          node-version: 22
          registry-url: https://registry.npmjs.org
      # The package `cmdscan` is the same from every platform. It goes last, as it needs the others.
      - if: matrix.registry == 'npm'
        working-directory: target/artifacts
        run: |
          version=${GITHUB_REF_NAME#v}
          for file in ./*/cmdscan-*-"$version".tgz ./dist-linux-x64/cmdscan-"$version".tgz; do
            name=$(basename "$file" "-$version.tgz")
            [[ -n $(npm view "$name@$version" version 2>/dev/null) ]] || npm publish --provenance --access public "$file"
          done
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}

      - if: matrix.registry == 'GitHub'
        run: |
          mkdir target/archives && cd target/archives
          cp ../artifacts/*/*.tar.gz ../artifacts/*/*.zip .
          sha256sum cmdscan-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file ../../CHANGELOG.md ./*
        env:
          GH_TOKEN: ${{ github.token }}
