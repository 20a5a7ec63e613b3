name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      matrix:
        include:
          # Debian 12's C library is older than the runners', so the binary runs on more systems.
          - { os: ubuntu-24.04, image: "rust:1-bookworm" }
          - { os: ubuntu-24.04-arm, image: "rust:1-bookworm" }
          - { os: macos-latest, image: "" }
          - { os: windows-latest, image: "" }
    runs-on: ${{ matrix.os }}
    container:
      image: ${{ matrix.image }}
      # One test mounts a small disk.
      options: --privileged
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - if: runner.os == 'Linux'
        run: git config --global --add safe.directory '*' && scripts/test
      - if: runner.os != 'Linux'
        uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - if: runner.os != 'Linux'
        run: rustup update stable && cargo test --locked --release --test platform
      - run: scripts/package
      - if: runner.os != 'Windows'
        run: scripts/check-install
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.os }}
          path: target/dist/*
  page:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup target add wasm32-unknown-unknown
      - run: scripts/build-page
      - uses: actions/upload-artifact@v4
        with:
          name: dist-page
          path: target/page-dist/*
  publish:
    needs: [build, page]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - working-directory: dist
        run: sha256sum -- * >../SHA256SUMS && mv ../SHA256SUMS .
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --generate-notes
