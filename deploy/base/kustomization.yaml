# Intact, on a Postgres of yours. docs/operations.md has an overlay, and the Secret that this needs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: intact
labels:
  - pairs:
      app.kubernetes.io/name: intact
    includeSelectors: true
resources:
  - account.yaml
  - deployment.yaml
  - service.yaml
# The name gets a hash of the content, so a new configuration restarts the pods.
configMapGenerator:
  - name: intact
    files: [intact.yaml]
