apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: community-dev
resources:
  - ../base
images:
  - name: registry.example.com/community/reviews
    newTag: 2.5.0
patches:
  - path: wishlist.yaml
