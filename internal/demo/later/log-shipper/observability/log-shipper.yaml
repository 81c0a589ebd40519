apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: log-shipper
  namespace: observability
  labels:
    app: log-shipper
spec:
  selector:
    matchLabels:
      app: log-shipper
  template:
    metadata:
      labels:
        app: log-shipper
    spec:
      tolerations:
      - operator: Exists
      containers:
      - name: shipper
        image: registry.example.com/platform/log-shipper:3.2.0
        resources:
          requests:
            memory: 96Mi
