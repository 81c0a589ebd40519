apiVersion: v1
kind: ServiceAccount
metadata:
  name: intact
automountServiceAccountToken: false
