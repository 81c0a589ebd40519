replicas: 2
logLevel: info
