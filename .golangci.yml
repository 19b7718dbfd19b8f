version: "2"

run:
  timeout: 15m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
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
    depguard:
      rules:
        pure:
          files: ["**/health/*.go", "!$test"]
          deny:
            - {pkg: github.com/upyet/upyet, desc: health imports no sibling}
            - {pkg: k8s.io/client-go, desc: health does no I/O}
            - {pkg: net/http, desc: health does no I/O}
        route:
          files: ["**/route/*.go", "!$test"]
          list-mode: lax
          allow: [github.com/upyet/upyet/health]
          deny:
            - {pkg: github.com/upyet/upyet, desc: route imports only health}
            - {pkg: k8s.io/client-go, desc: route does no I/O}
            - {pkg: net/http, desc: route does no I/O}
        probe:
          files: ["**/internal/status/probe/*.go"]
          deny:
            - {pkg: k8s.io/client-go, desc: a probe never holds the cluster's credentials}
            - {pkg: github.com/upyet/upyet/internal/kube, desc: a probe never holds the cluster's credentials}
        wait:
          files: ["**/wait/*.go", "**/internal/kube/watchcache/*.go", "!$test"]
          deny:
            - {pkg: github.com/upyet/upyet/apply, desc: data flows from apply to wait}
            - {pkg: github.com/upyet/upyet/fleet, desc: a wait knows one cluster}
        libraries:
          files: ["$all", "!**/internal/cli/*.go", "!**/cmd/upyet/*.go"]
          deny:
            - {pkg: github.com/spf13/cobra, desc: only the CLI parses flags}
            - {pkg: github.com/upyet/upyet/internal/cli, desc: only the CLI parses flags}
        controllers:
          files: ["$all", "!**/gate/**", "!**/work/*.go", "!**/examples/**"]
          deny:
            - {pkg: sigs.k8s.io/controller-runtime, desc: "only gate, work and the examples may"}
        control-plane:
          files: ["$all", "!**/sandbox/internal/component/*.go"]
          deny:
            - {pkg: k8s.io/kubernetes, desc: only the sandbox links Kubernetes itself}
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
