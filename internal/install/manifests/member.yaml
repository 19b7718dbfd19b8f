apiVersion: v1
kind: Namespace
metadata:
  name: upyet-agent
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: upyet-agent, namespace: upyet-agent}
---
# A Work may hold any object, so whoever writes Works on the hub is an admin here.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: upyet-agent}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects:
  - {kind: ServiceAccount, name: upyet-agent, namespace: upyet-agent}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: upyet-agent
  namespace: upyet-agent
  labels: {app.kubernetes.io/name: upyet-agent}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: upyet-agent}
  template:
    metadata:
      labels: {app.kubernetes.io/name: upyet-agent}
    spec:
      serviceAccountName: upyet-agent
      securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: upyet-agent}
      containers:
        - name: agent
          image: "{{.Image}}"
          args:
            - agent
            - --member={{.Member}}
            - --hub-kubeconfig=/etc/upyet/hub/kubeconfig
            - --identity=$(POD_NAME)
            - --health-address=:8081
            - --metrics-address=:8080
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
          livenessProbe:
            httpGet: {path: /healthz, port: health}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 50m, memory: 128Mi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: hub, mountPath: /etc/upyet/hub, readOnly: true}
      volumes:
        # kubectl -n upyet-agent create secret generic upyet-hub --from-file=kubeconfig=FILE
        - name: hub
          secret: {secretName: upyet-hub}
