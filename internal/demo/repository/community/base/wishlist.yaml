apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: wishlist
spec:
  interval: 10m
  chart:
    spec:
      chart: web-service
      sourceRef:
        kind: HelmRepository
        name: shop-charts
        namespace: flux-system
  values:
    image:
      repository: registry.example.com/community/wishlist
      tag: "0.8.2" # for every environment that does not set its own
    replicas: 1
