---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  namespace: shop
  annotations:
    config.kubernetes.io/depends-on: apps/namespaces/shop/StatefulSet/db
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: migrate
          image: postgres:18-alpine
          command: [psql, --host=db, --username=postgres, --command=CREATE TABLE IF NOT EXISTS orders (id bigint PRIMARY KEY)]
          env:
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: {name: db, key: POSTGRES_PASSWORD}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
  namespace: shop
spec:
  serviceName: db
  selector:
    matchLabels: {app: db}
  template:
    metadata:
      labels: {app: db}
    spec:
      containers:
        - name: postgres
          image: postgres:18-alpine
          ports:
            - {name: postgres, containerPort: 5432}
          envFrom:
            - secretRef: {name: db}
          readinessProbe:
            tcpSocket: {port: postgres}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: db
  namespace: shop
spec:
  clusterIP: None
  selector: {app: db}
  ports:
    - {name: postgres, port: 5432}
---
apiVersion: v1
kind: Secret
metadata:
  name: db
  namespace: shop
stringData:
  POSTGRES_PASSWORD: only-an-example
