apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: community-production
resources:
  - ../base
images:
  - name: registry.example.com/community/reviews
    newTag: 2.3.1
patches:
  - path: wishlist.yaml
replicas:
  - name: reviews
    count: 4
