# The steps of `make chart-ci`, with a job and a kind cluster for each scenario.
name: Charts

on:
  pull_request:
    paths-ignore: ["docs/**", "**.md"]
  workflow_dispatch:
    inputs:
      base:
        description: The branch or commit to compare with
        default: origin/main

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    outputs:
      scenarios: ${{ steps.list.outputs.scenarios }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Lint, render and check against the schemas
        run: ci/chart-ci check
      - name: List the scenarios of the changed charts
        id: list
        env:
          BASE: ${{ github.event.pull_request.base.sha || inputs.base }}
        run: |
          scenarios=$(ci/chart-ci list | jq --raw-input --null-input --compact-output '[inputs]')
          echo "scenarios=$scenarios" >>"$GITHUB_OUTPUT"

  scenario:
    needs: check
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        scenario: ${{ fromJSON(needs.check.outputs.scenarios) }}
    env:
      WINDLASS_PROVIDER: kind
      SCENARIO: ${{ matrix.scenario }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Install the operator on kind, and run the scenario
        run: make e2e
