version: "2"

run:
  timeout: 15m

linters:
  default: standard
  disable:
    - govet # .ci/run calls go vet itself.
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - forbidigo
    - gocritic
    - misspell
    - nilerr
    - nilnil
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    forbidigo:
      forbid:
        - {pattern: '^(fmt\.Print.*|print|println|os\.Std(out|err))$', msg: "libraries never print, and streams are injected"}
        - {pattern: '^time\.Sleep$', msg: wait for the event instead}
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      - linters: [forbidigo]
        text: libraries never print
        path: '(^|/)(cmd/upyet/|internal/dev/|bench/cmd/|examples/\w+/main\.go|internal/testing/cluster/build\.go|sandbox/|example_test\.go)'
      # Tables of verdicts are read for their states and reasons.
      - linters: [revive]
        text: dot-imports
        path: health/.*_test\.go

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/upyet/upyet]
