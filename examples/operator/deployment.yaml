apiVersion: apps/v1
kind: Deployment
metadata:
  name: monitor-operator
  namespace: monitor-operator
spec:
  replicas: 2
  selector:
    matchLabels: {app: monitor-operator}
  template:
    metadata:
      labels: {app: monitor-operator}
    spec:
      serviceAccountName: monitor-operator
      containers:
        - name: operator
          # No image is published. Build one from this directory, and name it here.
          image: monitor-operator:dev
          args: [--leader-elect, --health-probe-bind-address=:8081, --metrics-bind-address=:8080]
          env:
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: POD_UID, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}
          readinessProbe:
            httpGet: {path: /readyz, port: 8081}
          livenessProbe:
            httpGet: {path: /healthz, port: 8081}
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
