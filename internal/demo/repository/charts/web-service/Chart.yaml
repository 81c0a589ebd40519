apiVersion: v2
name: web-service
version: 1.0.0
