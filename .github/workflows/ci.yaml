# Lint, the tests, and the scenarios of the changed charts, each scenario with a job and a kind cluster of its own.
name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
    inputs:
      base:
        description: The branch or commit to compare with
        default: origin/main

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  lint:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - run: make check-generated lint

  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - run: make test

  changes:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    outputs:
      scenarios: ${{ steps.list.outputs.scenarios }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/setup
      - name: List the scenarios of the changed charts
        id: list
        env:
          BASE: ${{ github.event.pull_request.base.sha || inputs.base || (github.event.created && 'HEAD') || github.event.before }}
          WINDLASS_PROVIDER: kind
        run: |
          scenarios=$(ci/chart-ci list | jq --raw-input --null-input --compact-output '[inputs]')
          echo "scenarios=$scenarios" >>"$GITHUB_OUTPUT"

  scenario:
    needs: [changes, lint]
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        scenario: ${{ fromJSON(needs.changes.outputs.scenarios) }}
    env:
      WINDLASS_PROVIDER: kind
      # The images that users get by default.
      WINDLASS_BACKPORTS: "yes"
      SCENARIO: ${{ matrix.scenario }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - name: Raise the limit on inotify instances for clusters of several nodes
        run: sudo sysctl fs.inotify.max_user_instances=512
      - name: Install the operator on kind, and run the scenario
        run: make e2e
