apiVersion: apps/v1
kind: Deployment
metadata:
  name: intact
spec:
  # A new release migrates the database, which the old one need not understand.
  strategy:
    type: Recreate
  template:
    spec:
      serviceAccountName: intact
      # Their variables would start with INTACT_, as those of the flags do.
      enableServiceLinks: false
      # Requests get 20 seconds to finish.
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: intact
          image: registry.example.com/intact
          args: [serve, --config, /etc/intact/config/intact.yaml]
          env:
            - name: INTACT_LISTEN
              value: 0.0.0.0:8080
            # Two builds at a time, of up to 1 GiB each, fit the memory limit.
            - name: GOMAXPROCS
              value: "2"
            - name: INTACT_DATA_DIR
              value: /data
            - name: INTACT_LOG_FORMAT
              value: json
            - name: INTACT_DATABASE_URL_FILE
              value: /etc/intact/secrets/database-url
            - name: INTACT_WEBHOOK_SECRET_FILE
              value: /etc/intact/secrets/webhook-secret
          ports:
            - name: http
              containerPort: 8080
          # Nothing answers until the database is migrated.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 3Gi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: config, mountPath: /etc/intact/config, readOnly: true}
            - {name: secrets, mountPath: /etc/intact/secrets, readOnly: true}
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: intact}
        - name: secrets
          secret: {secretName: intact}
        # Only clones, which are made again when missing.
        - name: data
          emptyDir: {}
        - name: tmp
          emptyDir: {}
