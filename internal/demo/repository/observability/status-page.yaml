apiVersion: apps/v1
kind: Deployment
metadata:
  name: status-page
  namespace: observability
  annotations: {fluxcd.io/automated: "true"}
spec:
  selector:
    matchLabels: {app: status-page}
  template:
    metadata:
      labels: {app: status-page}
    spec:
      containers:
        - name: page
          image: registry.example.com/platform/status-page:1.4.0
