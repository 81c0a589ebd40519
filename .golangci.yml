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
        editor:
          files: ["**/editor/**", "**/internal/yamlsrc/**", "**/internal/diff/**", "!$test"]
          deny:
            - pkg: github.com/intact/intact/internal/manifest
              desc: the YAML layers sit below the manifest layer
        below-the-service:
          files: ["**/editor/**", "**/store/**", "**/internal/yamlsrc/**", "**/internal/diff/**", "**/internal/manifest/**", "**/internal/overlay/**", "**/internal/gitrepo/**", "!$test"]
          deny:
            - pkg: github.com/intact/intact/internal/change
              desc: the change service calls these packages, never the reverse
            - pkg: github.com/intact/intact/handlers
              desc: handlers call these packages, never the reverse
        below-automation:
          files: ["**/internal/change/**", "**/internal/policy/**", "**/internal/registry/**", "**/internal/manifest/**", "**/store/**", "!$test"]
          deny:
            - pkg: github.com/intact/intact/internal/automation
              desc: automation calls these packages, never the reverse
        web:
          files: ["**/web/**"]
          deny:
            - pkg: github.com/intact/intact/handlers
              desc: handlers render pages, never the reverse
        store:
          files: ["**/store/**", "!$test"]
          deny:
            - pkg: github.com/intact/intact/internal/gitrepo
              desc: store and gitrepo do not know each other
        gitrepo:
          files: ["**/internal/gitrepo/**"]
          deny:
            - pkg: github.com/intact/intact/store
              desc: store and gitrepo do not know each other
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
