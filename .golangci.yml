version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, lll, misspell, modernize, nilerr, nolintlint, revive, unconvert, usetesting]
  settings:
    gocritic: { enabled-checks: [initClause] }
    lll: { line-length: 120, tab-width: 4 }
    nolintlint: { require-explanation: true, require-specific: true }
    revive:
      rules:
        - name: exported
          arguments: [disable-checks-on-methods]
        - name: package-comments
        - name: context-as-argument
        - name: error-return
        - name: receiver-naming
        - name: indent-error-flow
  exclusions:
    generated: disable
    presets: [std-error-handling]
    rules:
      - { path: _test\.go, linters: [lll] } # tests quote whole JSON messages and scripts
      - { path: (^|/)(api/(pi|pikobot|wire)|runtime/internal/surface/\w+)/, linters: [lll] } # generated
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
run:
  allow-parallel-runners: true
