apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: Work
metadata:
  name: hello
  namespace: fleet-member-prod-eu
spec:
  workload:
    manifests:
      - apiVersion: v1
        kind: Namespace
        metadata: {name: hello}
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: hello}
        spec:
          replicas: 2
          selector:
            matchLabels: {app: web}
          template:
            metadata:
              labels: {app: web}
            spec:
              containers:
                - name: app
                  image: nginx:1.29-alpine
                  readinessProbe:
                    httpGet: {path: /, port: 80}
      - apiVersion: v1
        kind: Service
        metadata: {name: web, namespace: hello}
        spec:
          selector: {app: web}
          ports:
            - {name: http, port: 80}
