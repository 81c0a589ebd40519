# Every section and key. "make released" keeps a copy as that release's .intact.yaml.
automation:
  paused: false
  minimumAge: 30m
  timeZone: Europe/Berlin
  windows:
    - days: [mon-thu, sat]
      from: "09:00"
      to: "16:00"
      paths: [apps/production]
  freezes:
    - from: 2025-12-20
      to: 2026-01-03
      reason: year-end freeze
      paths: [apps/production]
  overrides:
    - paths: [worker.yaml]
      mode: review
      minimumAge: 0
  commitMessage: |
    chore: {{ .Subject }}

    {{ .Body }}
review:
  - paths: [ledger.yaml]
    groups: [platform]
environments:
  - name: test
    path: apps/staging
  - name: live
    paths: [apps/production]
drift:
  ignore:
    - path: spec.replicas
      kind: Deployment
      namespace: default
      name: web
    - metadata.labels["team"]
files:
  apps/staging/kustomization.yaml:
    annotations:
      fluxcd.io/locked: "true"
      fluxcd.io/locked_msg: "Load test"
