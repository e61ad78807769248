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
          files: ["**/model/**"]
          deny:
            - { pkg: github.com/tracefin/tracefin/stream, desc: model is the lowest layer }
            - { pkg: github.com/tracefin/tracefin/loader, desc: model is the lowest layer }
            - { pkg: github.com/tracefin/tracefin/plugins, desc: model is the lowest layer }
            - { pkg: github.com/tracefin/tracefin/widgets, desc: model is the lowest layer }
            - { pkg: github.com/tracefin/tracefin/app, desc: model is the lowest layer }
        leaves:
          # The packages of the top internal folder, less the test kits.
          files: ["${config-path}/internal/**", "!${config-path}/internal/test*/**"]
          deny:
            - { pkg: github.com/tracefin/tracefin/stream, desc: a leaf imports no layer above model }
            - { pkg: github.com/tracefin/tracefin/loader, desc: a leaf imports no layer above model }
            - { pkg: github.com/tracefin/tracefin/plugins, desc: a leaf imports no layer above model }
            - { pkg: github.com/tracefin/tracefin/widgets, desc: a leaf imports no layer above model }
            - { pkg: github.com/tracefin/tracefin/app, desc: a leaf imports no layer above model }
        stream:
          files: ["**/stream/**"]
          deny:
            - { pkg: github.com/tracefin/tracefin/loader, desc: this builds on streams }
            - { pkg: github.com/tracefin/tracefin/plugins, desc: this builds on streams }
        loader:
          files: ["**/loader/**"]
          deny:
            - { pkg: github.com/tracefin/tracefin/plugins, desc: loaders and plugins do not know each other }
        no-loader:
          files: ["**/plugins/**", "**/widgets/**"]
          deny:
            - { pkg: github.com/tracefin/tracefin/loader, desc: plugins and widgets work on any format }
        below-widgets:
          files: ["**/stream/**", "**/loader/**", "**/plugins/**"]
          deny:
            - { pkg: github.com/tracefin/tracefin/widgets, desc: widgets build on this layer }
        below-app:
          files: ["**/stream/**", "**/loader/**", "**/plugins/**", "**/widgets/**"]
          deny:
            - { pkg: github.com/tracefin/tracefin/app, desc: app is the top layer }
        no-tools:
          files: ["$all", "!$test", "!${config-path}/tools/**"]
          deny:
            - { pkg: github.com/tracefin/tracefin/tools, desc: tools are not part of the program }
        no-toolkit:
          files:
            - "**/model/**"
            - "**/stream/**"
            - "**/loader/**"
            - "**/plugins/**"
            - "**/assets/**"
            - "${config-path}/internal/**"
            - "!${config-path}/internal/testuser/**"
            - "**/app/cli/**"
            - "**/widgets/picture/**"
            - "**/widgets/state/**"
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
