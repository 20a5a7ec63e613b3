# The static page takes too long to build for .ci/run.
name: Static page
on:
  push:
    branches: [main]
  pull_request:
    paths: ["web/**", "shared/**", "functions/browser/**", "Cargo.*", "scripts/*-page"]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    # Debian has both browsers as plain packages.
    container: rust:1-bookworm
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup target add wasm32-unknown-unknown
      - run: scripts/test-page
