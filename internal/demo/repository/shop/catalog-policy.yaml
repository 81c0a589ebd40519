apiVersion: image.toolkit.fluxcd.io/v1
kind: ImageRepository
metadata:
  name: catalog
  namespace: flux-system
spec:
  image: registry.example.com/shop/catalog
  interval: 5m
---
apiVersion: image.toolkit.fluxcd.io/v1
kind: ImagePolicy
metadata:
  name: catalog
  namespace: flux-system
spec:
  imageRepositoryRef:
    name: catalog
  policy:
    semver:
      range: ">=1.9.0 <2.0.0" # 2.0 changes the schema
