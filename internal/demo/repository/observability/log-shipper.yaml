apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: log-shipper
  namespace: observability
  annotations:
    example.com/runbook: https://wiki.example.com/log-shipper
  labels: &labels
    app: log-shipper
spec:
  selector:
    matchLabels: *labels
  template:
    metadata:
      labels: *labels
    spec:
      tolerations:
        - operator: Exists  # every node, tainted or not
      containers:
        - name: shipper
          image: registry.example.com/platform/log-shipper:3.2.0
