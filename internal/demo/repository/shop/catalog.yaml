apiVersion: apps/v1
kind: Deployment
metadata:
  name: catalog
  namespace: shop
spec:
  replicas: 2
  selector:
    matchLabels:
      app: catalog
  template:
    metadata:
      labels:
        app: catalog
    spec:
      initContainers:
        # Migrations and the server always run the same build.
        - name: migrate
          image: registry.example.com/shop/catalog:1.9.0 # {"$imagepolicy": "flux-system:catalog"}
          args: ["migrate", "up"]
      containers:
        - name: api
          image: registry.example.com/shop/catalog:1.9.0 # {"$imagepolicy": "flux-system:catalog"}
