name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # The oldest Node that a clone supports. The bootstrap brings pnpm and Node 24.
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Let bubblewrap make user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  # Not run here: this job has never been run, and Cambium is untested on both systems. Until it has passed, it blocks nothing.
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    continue-on-error: true
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: npm run pack
      - name: Run a task from the installed tarball
        run: |
          npm install --global ./dist/cambium-[0-9]*.tgz
          cambium --provider debug --model echo -p Hello
          cambium-bot --version
      - run: npm test

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: docker build -f deploy/Dockerfile -t cambium-bot .
      - name: Check that the bot in the image could start
        run: docker run --rm -e LLM_PROVIDER=debug -e LLM_MODEL=echo cambium-bot preflight
