apiVersion: serving.knative.dev/v1
kind: Service
metadata:
  annotations:
    run.googleapis.com/client-name: gcloud
    run.googleapis.com/ingress-status: all
    run.googleapis.com/operation-id: 5c1e
    run.googleapis.com/urls: '["https://hello.example.com"]'
    serving.knative.dev/creator: ops@example.com
  creationTimestamp: '2026-01-01T00:00:00.1Z'
  generation: 3
  labels:
    cloud.googleapis.com/location: europe-west1
  name: hello
  namespace: '123456789012'
  resourceVersion: AAY
  selfLink: /apis/x
  uid: 1a
spec:
  template:
    metadata:
      annotations:
        autoscaling.knative.dev/maxScale: '100'
        autoscaling.knative.dev/minScale: '1'
      labels:
        client.knative.dev/nonce: abc
        run.googleapis.com/startupProbeType: Default
    spec:
      containerConcurrency: 80
      containers:
      - image: example.com/hello:1
        ports:
        - containerPort: 8080
          name: http1
        resources:
          limits:
            cpu: 1000m
            memory: 512Mi
        startupProbe:
          failureThreshold: 1
          periodSeconds: 240
          tcpSocket:
            port: 8080
          timeoutSeconds: 240
      serviceAccountName: 123456789012-compute@developer.gserviceaccount.com
      timeoutSeconds: 300
  traffic:
  - latestRevision: true
    percent: 100
status: {url: x}
