apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
  namespace: payments
  annotations:
    fluxcd.io/automated: "true"
    fluxcd.io/locked: "true"
    fluxcd.io/locked_user: "payments-on-call"
    fluxcd.io/locked_msg: "5.3.0 charges some cards twice on retry"
spec:
  replicas: 4
  selector:
    matchLabels:
      app: checkout
  template:
    metadata:
      labels:
        app: checkout
    spec:
      containers:
        - name: checkout
          image: registry.example.com/payments/checkout:5.2.7
          envFrom:
            - secretRef:
                name: checkout-gateway
        - name: proxy
          image: registry.example.com/platform/edge-proxy:1.30.6
---
apiVersion: v1
kind: Secret
metadata:
  name: checkout-gateway
  namespace: payments
stringData:
  GATEWAY_KEY: an-example-value-that-pages-never-show
