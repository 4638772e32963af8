version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - misspell
    - modernize
    - nilerr
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    gocognit:
      min-complexity: 30
    depguard:
      # Imports run one way: doors, then weir, then view and store, then wire.
      rules:
        leaves:
          files: ["**/wire/*.go", "**/tokens/*.go", "**/models/*.go"]
          deny:
            - {pkg: github.com/weir/weir$, desc: the engine stands on this package}
            - {pkg: github.com/weir/weir/view, desc: view stands on this package}
            - {pkg: github.com/weir/weir/store, desc: store stands on this package}
            - {pkg: github.com/weir/weir/internal, desc: doors stand on this package}
        view:
          files: ["**/view/*.go", "!$test"]
          deny:
            - {pkg: github.com/weir/weir$, desc: the engine stands on view}
            - {pkg: github.com/weir/weir/store, desc: view does no I/O}
            - {pkg: github.com/weir/weir/internal, desc: doors stand on view}
            - {pkg: os, desc: view does no I/O}
            - {pkg: net, desc: view does no I/O}
        store:
          files: ["**/store/*.go"]
          deny:
            - {pkg: github.com/weir/weir$, desc: the engine stands on store}
            - {pkg: github.com/weir/weir/view, desc: store keeps what view decides}
            - {pkg: github.com/weir/weir/internal, desc: doors stand on store}
        engine:
          files: ["${config-path}/*.go", "!$test"]
          deny:
            - {pkg: github.com/weir/weir/internal, desc: doors stand on the engine}
            - {pkg: github.com/weir/weir/weirtest, desc: the engine never knows its provider}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
