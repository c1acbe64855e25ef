name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
        include:
          - system: macos-15-intel
            python: "3.13"
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - if: runner.os != 'Windows'
        run: make test
        env:
          # Only Linux has a browser on its PATH. With CI set, the page's tests insist on one.
          CI: ${{ runner.os == 'Linux' && 'true' || '' }}
      - if: runner.os == 'Windows'
        run: py tasks.py test
        env:
          CI: ""
          PY_PYTHON: ${{ matrix.python }}

  kernels:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - run: make -j2 check-kernels

  browsers:
    runs-on: ubuntu-latest
    # Ubuntu's own Firefox is a snap, which cannot open the tests' temporary files.
    container: python:3.11-bookworm
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - run: apt-get update -q
      - run: apt-get install -qy --no-install-recommends firefox-esr webkit2gtk-driver xvfb xauth
      - run: make test-browsers
