version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, misspell, modernize, nilerr, nolintlint, revive, unconvert, usetesting]
  settings:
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
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
run:
  allow-parallel-runners: true
