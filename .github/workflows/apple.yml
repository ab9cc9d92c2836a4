# The only place where CueUI meets Apple's SDKs. It has not been run yet.
name: Apple

on: [push, pull_request]

jobs:
  macos:
    runs-on: macos-26
    steps:
      - uses: actions/checkout@v4
      - run: swift build --build-tests
      - run: swift test
  ios:
    runs-on: macos-26
    strategy:
      matrix:
        scheme: [Cue, CueUI, CueTesting, CueCommands, CuePersistence]
    steps:
      - uses: actions/checkout@v4
      - run: xcodebuild build -scheme ${{ matrix.scheme }} -destination 'generic/platform=iOS Simulator'
