version: "2"
run:
  build-tags: [e2e, bench]
  timeout: 15m
linters:
  default: standard
  enable:
    - bodyclose
    - containedctx
    - errorlint
    - gocognit
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
  settings:
    gocognit:
      min-complexity: 30
    misspell:
      ignore-rules: [cancelled, labelled]
    nolintlint:
      require-explanation: true
      require-specific: true
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/windlass-operator/windlass]
