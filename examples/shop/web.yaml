---
# The objects of this application are in no useful order, on purpose.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: web
  namespace: shop
spec:
  minAvailable: 2
  selector:
    matchLabels: {app: web}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  annotations:
    # Not applied before the migration has completed.
    config.kubernetes.io/depends-on: batch/namespaces/shop/Job/migrate
spec:
  replicas: 3
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      serviceAccountName: web
      containers:
        - name: app
          image: nginx:1.29-alpine
          ports:
            - {name: http, containerPort: 80}
          envFrom:
            - configMapRef: {name: web}
            - secretRef: {name: db}
          readinessProbe:
            httpGet: {path: /, port: http}
---
apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: shop
spec:
  selector: {app: web}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: web
  namespace: shop
data:
  DATABASE_HOST: db.shop.svc
