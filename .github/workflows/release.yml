# Builds and tries the packages of every platform. Only a tag such as v1.2.3 publishes them: as a draft
# release, and to PyPI and npm if the `release` environment has the secrets PYPI_TOKEN and NPM_TOKEN.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  packages:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v6
        with:
          node-version: 22

      - name: Hold the tag to the version
        if: github.ref_type == 'tag'
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml

      # A binary needs the glibc that it was built on. Debian 10 and RHEL 8 have this one.
      - name: Build on glibc 2.28
        if: runner.os == 'Linux'
        run: |
          docker run --rm --volume "$PWD:/source" --workdir /source --env RUSTUP_TOOLCHAIN \
            "quay.io/pypa/manylinux_2_28_$(uname -m)" bash -euo pipefail -c '
              curl --proto =https -fsS https://sh.rustup.rs |
                sh -s -- -y --profile minimal --default-toolchain "$RUSTUP_TOOLCHAIN"
              source ~/.cargo/env
              python3.11 packaging/release.py --out dist'
      - name: Build
        if: runner.os != 'Linux'
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
          python packaging/release.py --out dist

      - name: Install each package, and get a report
        if: runner.os == 'Linux'
        run: |
          python -m pip install --constraint checks/requirements.txt uv pipx
          python checks/install.py --packages dist
      - name: Install the wheel and the npm package, and get a report
        if: runner.os != 'Linux'
        run: |
          python -m pip install --no-index dist/*.whl
          tracewheel --store "$RUNNER_TEMP/store" ingest samples/logs
          python -m pip uninstall --yes tracewheel
          hash -r
          npm install --global --offline ./dist/*.tgz
          tracewheel --store "$RUNNER_TEMP/store" report

      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: dist
          if-no-files-found: error

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Build the image, and serve from it
        run: |
          docker build --tag tracewheel .
          docker run --rm --volume store:/var/lib/tracewheel tracewheel tokens create admin --role full >/dev/null
          docker run --detach --volume store:/var/lib/tracewheel --publish 127.0.0.1:4318:4318 tracewheel
          curl --fail --retry 10 --retry-all-errors http://127.0.0.1:4318/healthz

  publish:
    if: github.event_name == 'push' && github.ref_type == 'tag'
    needs: [packages, image]
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
    env:
      HAS_PYPI_TOKEN: ${{ secrets.PYPI_TOKEN != '' }}
      HAS_NPM_TOKEN: ${{ secrets.NPM_TOKEN != '' }}
    steps:
      - uses: actions/setup-node@v6
        with:
          node-version: 22
          registry-url: https://registry.npmjs.org
      - uses: actions/download-artifact@v8
        with:
          path: built
      # Every platform builds the npm launcher, so they are copied in turn, and the last one stays.
      - name: Gather the packages
        run: |
          mkdir dist
          for platform in built/*; do cp "$platform"/* dist; done
          cd dist
          sha256sum --check ./*.sha256

      - name: Draft the release
        env:
          GH_TOKEN: ${{ secrets.GITHUB_TOKEN }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md." dist/*
      - name: Publish to PyPI
        if: env.HAS_PYPI_TOKEN == 'true'
        env:
          TWINE_USERNAME: __token__
          TWINE_PASSWORD: ${{ secrets.PYPI_TOKEN }}
        run: pipx run twine upload dist/*.whl
      # The launcher comes last, so that nobody can install it without its binary.
      - name: Publish to npm
        if: env.HAS_NPM_TOKEN == 'true'
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
          CHANNEL: ${{ contains(github.ref_name, '-') && 'next' || 'latest' }}
        run: |
          for package in ./dist/tracewheel-{linux,darwin,win32}-*.tgz ./dist/tracewheel-[0-9]*.tgz; do
            npm publish --tag "$CHANNEL" "$package"
          done
