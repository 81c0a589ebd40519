apiVersion: apps/v1
kind: Deployment
metadata:
  name: reviews
spec:
  replicas: 1
  selector:
    matchLabels:
      app: reviews
  template:
    metadata:
      labels:
        app: reviews
    spec:
      containers:
        - name: api
          # Each environment picks its own version, in its kustomization.
          image: registry.example.com/community/reviews:2.3.1
          ports:
            - containerPort: 8080
