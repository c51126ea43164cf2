version: "2"
run:
  timeout: 6m
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, nilerr, unconvert, unparam, usestdlibvars]
  settings:
    misspell:
      ignore-rules: [confidentiel, exemple] # French, in the rules that read mail and sheets
  exclusions:
    presets: [std-error-handling]
    rules:
      # Every event has this method, and only some can fail.
      - { path: internal/job/, linters: [unparam], text: '\)\.apply - result 0' }
formatters:
  enable: [gofmt]
