apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: wishlist
spec:
  interval: 10m
  chart:
    spec:
      chart: ./charts/web-service
      sourceRef:
        kind: GitRepository
        name: flux-system
        namespace: flux-system
  values:
    image:
      repository: registry.example.com/community/wishlist
      tag: "0.8.2" # for every environment that does not set its own
    replicas: 1
