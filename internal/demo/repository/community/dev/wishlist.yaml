apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: wishlist
spec:
  values:
    image:
      repository: registry.example.com/community/wishlist
      tag: "0.9.0"
    logLevel: debug
