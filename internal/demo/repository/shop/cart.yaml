apiVersion: apps/v1
kind: Deployment
metadata:
  name: cart
  namespace: shop
  annotations:
    fluxcd.io/automated: "true"
    fluxcd.io/tag.cart: "semver:^2.0"
spec:
  replicas: 3
  selector:
    matchLabels:
      app: cart
  template:
    metadata:
      labels:
        app: cart
    spec:
      containers:
      - name: cart
        image: registry.example.com/shop/cart:2.8.1
        env:
        - name: CART_TTL
          value: "72h"  # marketing's reminder mail goes out at 48h
      - name: proxy
        image: registry.example.com/platform/edge-proxy:1.31.2
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: cart-cache
  namespace: shop
spec:
  serviceName: cart-cache
  selector:
    matchLabels:
      app: cart-cache
  template:
    metadata:
      labels:
        app: cart-cache
    spec:
      containers:
      - name: cache
        image: registry.example.com/mirror/valkey:8.1.3
        args: [--maxmemory, 900mb, --maxmemory-policy, allkeys-lru]
