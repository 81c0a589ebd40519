apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: search
  namespace: shop
spec:
  interval: 10m
  chart:
    spec:
      chart: search
      version: "3.x"
      sourceRef: {kind: HelmRepository, name: internal, namespace: flux-system}
  values:
    image:
      repository: registry.example.com/shop/search
      tag: "3.10"  # quoted, or YAML reads it as 3.1
    synonyms: |
      # One group a line.
      sofa, couch, settee
      trainers, sneakers

      tv, television
    maintenanceNotice: >-
      Search is being re-indexed.
      Results may be incomplete for a few minutes.
