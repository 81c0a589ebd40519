# Broken on purpose, to show how Intact lists a file that it cannot read.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: refunds
  namespace: payments
  annotations:
    example.com/runbook: See the wiki: refunds
spec:
  selector:
    matchLabels:
      app: refunds
  template:
    metadata:
      labels:
        app: refunds
    spec:
      containers:
        - name: refunds
          image: registry.example.com/payments/refunds:1.0.4
