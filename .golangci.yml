version: "2"
run:
  build-tags: [e2e]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      rules:
        git:
          files: ["$all", "!**/internal/gitrepo/**"]
          deny:
            - pkg: github.com/go-git/go-git
              desc: only internal/gitrepo uses go-git
        leaves:
          list-mode: lax
          files: ["**/internal/cores/*.go", "**/internal/shorten/*.go", "**/internal/yamlsrc/*.go", "**/internal/fieldpath/*.go", "**/internal/gitrepo/*.go", "**/internal/forge/*.go", "**/internal/registry/*.go", "**/internal/webhook/*.go", "**/internal/postgres/*.go", "**/internal/demo/*.go", "**/migrations/*.go", "**/static/*.go", "!$test"]
          allow:
            - github.com/intact/intact/internal/shorten
          deny:
            - pkg: github.com/intact/intact
              desc: these import nothing of Intact but shorten
        store:
          list-mode: lax
          files: ["**/store/*.go", "!$test"]
          allow:
            - github.com/intact/intact/migrations
          deny:
            - pkg: github.com/intact/intact
              desc: store knows only its schema
        yaml:
          list-mode: lax
          files: ["**/editor/*.go", "**/internal/diff/*.go", "!$test"]
          allow:
            - github.com/intact/intact/internal/shorten
            - github.com/intact/intact/internal/yamlsrc
          deny:
            - pkg: github.com/intact/intact
              desc: editor and diff know only yamlsrc and shorten, so that each can check the other
        manifest:
          list-mode: lax
          files: ["**/internal/manifest/*.go", "!$test"]
          allow:
            - github.com/intact/intact/editor
            - github.com/intact/intact/internal/cores
            - github.com/intact/intact/internal/yamlsrc
          deny:
            - pkg: github.com/intact/intact
              desc: manifest sits on the editor alone
        planners:
          list-mode: lax
          files: ["**/internal/policy/*.go", "**/internal/access/*.go", "**/internal/repair/*.go", "**/internal/drift/*.go", "**/internal/overlay/*.go", "!$test"]
          allow:
            - github.com/intact/intact/editor
            - github.com/intact/intact/internal/cores
            - github.com/intact/intact/internal/yamlsrc
            - github.com/intact/intact/internal/fieldpath
            - github.com/intact/intact/internal/shorten
            - github.com/intact/intact/internal/diff
            - github.com/intact/intact/internal/manifest
            - github.com/intact/intact/internal/policy
          deny:
            - pkg: github.com/intact/intact
              desc: planners do no I/O, and sit below the change service
        below-the-service:
          files: ["**/internal/folder/*.go", "**/internal/cluster/*.go", "!$test"]
          deny:
            - pkg: github.com/intact/intact/internal/change
            - pkg: github.com/intact/intact/store
        service:
          files: ["**/internal/change/*.go", "!$test"]
          deny:
            - pkg: github.com/intact/intact/internal/automation
            - pkg: github.com/intact/intact/internal/history
            - pkg: github.com/intact/intact/internal/live
            - pkg: github.com/intact/intact/internal/audit
            - pkg: github.com/intact/intact/internal/notify
            - pkg: github.com/intact/intact/internal/auth
            - pkg: github.com/intact/intact/internal/config
            - pkg: github.com/intact/intact/internal/telemetry
            - pkg: github.com/intact/intact/internal/api
            - pkg: github.com/intact/intact/internal/terminal
            - pkg: github.com/intact/intact/web
            - pkg: github.com/intact/intact/handlers
        around-the-service:
          files: ["**/internal/automation/*.go", "**/internal/history/*.go", "**/internal/live/*.go", "**/internal/audit/*.go", "**/internal/notify/*.go", "**/internal/auth/*.go", "**/internal/config/*.go", "**/internal/telemetry/*.go", "!$test"]
          deny:
            - pkg: github.com/intact/intact/internal/api
            - pkg: github.com/intact/intact/internal/terminal
            - pkg: github.com/intact/intact/web
            - pkg: github.com/intact/intact/handlers
        presentation:
          files: ["**/internal/api/*.go", "**/internal/terminal/*.go", "**/web/*.go", "!$test"]
          deny:
            - pkg: github.com/intact/intact/handlers
            - pkg: github.com/intact/intact/internal/gitrepo
            - pkg: github.com/intact/intact/internal/registry
  exclusions:
    generated: lax
    presets: [std-error-handling]
    rules:
      # Repositories still use kustomize's deprecated fields.
      - path: internal/overlay/
        text: "SA1019: k\\."
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
