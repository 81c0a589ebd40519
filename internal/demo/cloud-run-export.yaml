# An invented export, in the shape that "gcloud run services describe thumbnails --format yaml" gives.
apiVersion: serving.knative.dev/v1
kind: Service
metadata:
  annotations:
    run.googleapis.com/client-name: gcloud
    run.googleapis.com/ingress-status: all
    run.googleapis.com/operation-id: 5d1c0a52-3c1e-4b0e-9a77-0f6b2f1d8c44
    serving.knative.dev/creator: deployer@example.com
    serving.knative.dev/lastModifier: on-call@example.com
  creationTimestamp: '2026-09-14T08:12:40.118Z'
  generation: 7
  labels:
    cloud.googleapis.com/location: europe-west1
  name: thumbnails
  namespace: '123456789012'
spec:
  template:
    metadata:
      annotations:
        autoscaling.knative.dev/maxScale: '40'
        autoscaling.knative.dev/minScale: '4'
        run.googleapis.com/client-name: gcloud
        run.googleapis.com/startup-cpu-boost: 'true'
      labels:
        run.googleapis.com/startupProbeType: Default
    spec:
      containerConcurrency: 8
      containers:
      - image: registry.example.com/shop/thumbnails:0.14.2
        name: resizer
      timeoutSeconds: 300
  traffic:
  - latestRevision: true
    percent: 100
status:
  observedGeneration: 7
