apiVersion: batch/v1
kind: CronJob
metadata:
  name: settlement
  namespace: payments
  annotations:
    flux.weave.works/automated: 'true'
    flux.weave.works/tag.settle: 'glob:main-*'
spec:
  schedule: "15 2 * * *"  # after the bank's 02:00 cut-off
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: settle
              image: registry.example.com/payments/settlement:main-7041e52
              command:
                - sh
                - -c
                - |
                  set -eu
                  # Yesterday in the bank's time zone, not ours.
                  settle --day "$(TZ=Europe/Berlin date -d yesterday +%F)"
