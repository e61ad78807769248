version: "2"

linters:
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - revive
    - unconvert
    - usestdlibvars
  settings:
    # Imports run one way: model <- stream <- {loader, plugins} <- widgets <- app.
    depguard:
      rules:
        model:
          files: ["**/model/**", "**/internal/filtersyntax/**"]
          deny:
            - { pkg: github.com/tracefin/tracefin/stream, desc: model is the lowest layer }
            - { pkg: github.com/tracefin/tracefin/internal/describe, desc: model is the lowest layer }
        below-loader:
          files: ["**/model/**", "**/stream/**", "**/internal/filtersyntax/**", "**/internal/describe/**"]
          deny:
            - { pkg: github.com/tracefin/tracefin/loader, desc: loaders build on streams }
            - { pkg: github.com/tracefin/tracefin/plugins, desc: plugins build on streams }
        loader:
          files: ["**/loader/**"]
          deny:
            - { pkg: github.com/tracefin/tracefin/plugins, desc: loaders and plugins do not know each other }
        no-loader:
          files: ["**/plugins/**", "**/widgets/**"]
          deny:
            - { pkg: github.com/tracefin/tracefin/loader, desc: plugins and widgets work on any format }
        below-widgets:
          files: ["**/model/**", "**/stream/**", "**/loader/**", "**/plugins/**", "**/internal/filtersyntax/**", "**/internal/describe/**"]
          deny:
            - { pkg: github.com/tracefin/tracefin/widgets, desc: widgets build on this layer }
        below-app:
          files: ["**/model/**", "**/stream/**", "**/loader/**", "**/plugins/**", "**/widgets/**", "**/internal/filtersyntax/**", "**/internal/describe/**"]
          deny:
            - { pkg: github.com/tracefin/tracefin/app, desc: app is the top layer }
        no-toolkit:
          files:
            - "**/model/**"
            - "**/stream/**"
            - "**/loader/**"
            - "**/plugins/**"
            - "**/assets/**"
            - "**/internal/filtersyntax/**"
            - "**/internal/describe/**"
            - "**/app/cli/**"
            - "**/widgets/picture/**"
            - "**/internal/state/**"
            - "**/widgets/internal/painter/**"
            - "**/widgets/internal/workspace/**"
          deny:
            - { pkg: fyne.io, desc: this code also runs without a window }

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [github.com/tracefin/tracefin]
