apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: metrics
  namespace: observability
  annotations:
    fluxcd.io/locked: "true"
    fluxcd.io/locked_user: "platform-team"
    fluxcd.io/locked_msg: "Waiting for the storage migration"
spec:
  serviceName: metrics
  selector:
    matchLabels:
      app: metrics
  template:
    metadata:
      labels:
        app: metrics
    spec:
      containers:
        - name: server
          image: registry.example.com/platform/metrics:2.55.1
          args:
            - --retention=62d  # finance compares whole months
