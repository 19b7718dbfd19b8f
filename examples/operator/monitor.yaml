apiVersion: operator.example.com/v1
kind: Monitor
metadata:
  name: web
  namespace: default
spec:
  targets: ["web.shop.svc:9113"]
  prometheusURL: http://prometheus.monitoring.svc:9090
