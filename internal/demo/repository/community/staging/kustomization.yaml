apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: community-staging
resources:
  - ../base
images:
  - name: registry.example.com/community/reviews
    newTag: 2.4.0 # soaks for a day before production
patches:
  - path: wishlist.yaml
