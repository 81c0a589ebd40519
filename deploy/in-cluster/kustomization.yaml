# Lets Intact compare git with the cluster that it runs in. Switch that on with
# "cluster: {inCluster: true}" on a repository of intact.yaml, or with --in-cluster beside --repo.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - rbac.yaml
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: intact
      spec:
        template:
          spec:
            automountServiceAccountToken: true
