apiVersion: v1
kind: Service
metadata:
  name: intact
spec:
  ports:
    - name: http
      port: 80
      targetPort: http
