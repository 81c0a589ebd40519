apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: search
  namespace: shop
spec:
  chart:
    spec:
      chart: search
      sourceRef:
        kind: HelmRepository
        name: internal
        namespace: flux-system
      version: 3.x
  interval: 10m
  values:
    image:
      repository: registry.example.com/shop/search
      tag: "3.11"
    maintenanceNotice: Search is being re-indexed. Results may be incomplete for a few minutes.
    synonyms: "# One group a line.\nsofa, couch, settee\ntrainers, sneakers\n\ntv, television\n"
