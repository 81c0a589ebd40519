apiVersion: serving.knative.dev/v1
kind: Service
metadata:
  name: thumbnails
  namespace: shop
spec:
  template:
    metadata:
      annotations:
        # The image bucket starts to throttle at about fifty readers.
        autoscaling.knative.dev/maxScale: '40'
        autoscaling.knative.dev/minScale: '1'
    spec:
      containerConcurrency: 8
      containers:
        - name: resizer
          image: registry.example.com/shop/thumbnails:0.14.2
