# Secrets are left out: listing them gives their values. Add the other kinds that your repository has.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: intact-drift
rules:
  - apiGroups: [""]
    resources: [namespaces, services, configmaps, serviceaccounts, persistentvolumeclaims]
    verbs: [list]
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets]
    verbs: [list]
  - apiGroups: [batch]
    resources: [cronjobs, jobs]
    verbs: [list]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses, networkpolicies]
    verbs: [list]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: intact-drift
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: intact-drift}
# kustomize fills in the account's namespace.
subjects:
  - {kind: ServiceAccount, name: intact}
