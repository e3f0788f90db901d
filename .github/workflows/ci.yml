name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    # Debian, because Ubuntu ships Chromium only as a snap.
    container: debian:bookworm
    timeout-minutes: 30
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates curl git openjdk-17-jdk-headless unzip
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # .ci/run builds the last release from the history
      # The container's user does not own the checkout, and git would refuse to read it.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
