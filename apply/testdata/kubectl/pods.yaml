# Two pod templates, for the workloads of kinds.yaml.
metadata:
  labels: {app: a, version: v1}
  annotations: {example.com/scrape: "true"}
spec:
  nodeSelector: {disk: ssd, zone: a}
  imagePullSecrets: [{name: a}, {name: b}]
  securityContext: {runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}
  tolerations: [{key: a, operator: Exists}]
  volumes: [{name: data, emptyDir: {medium: Memory}}, {name: config, configMap: {name: a, items: [{key: a, path: a}]}}]
  containers:
  - name: app
    image: app:1
    args: [--a, --b]
    env: [{name: A, value: "1"}, {name: B, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, {name: C, value: ""}]
    ports: [{containerPort: 80, name: http}, {containerPort: 53, protocol: UDP}]
    resources: {requests: {cpu: "0.5", memory: 1Gi}, limits: {memory: 2Gi}}
    readinessProbe: {httpGet: {port: 80}, periodSeconds: 5}
    volumeMounts: [{name: data, mountPath: /data, readOnly: false}]
  - {name: side, image: "side:1", env: [{name: A, value: "3"}]}
---
metadata:
  labels: {app: a, tier: web}
spec:
  serviceAccountName: runner
  terminationGracePeriodSeconds: 10
  nodeSelector: {disk: hdd}
  affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: Exists}]}}]}}
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: a}}}]
  volumes: [{name: data, secret: {secretName: a}}, {name: cache}]
  initContainers: [{name: init, image: "init:1", command: [migrate]}]
  containers:
  - name: app
    image: app:2
    imagePullPolicy: Always
    env: [{name: B, value: "2"}, {name: D, valueFrom: {secretKeyRef: {name: a, key: a}}}]
    envFrom: [{configMapRef: {name: a}}]
    ports: [{containerPort: 8080}, {containerPort: 53, protocol: TCP}]
    resources: {limits: {cpu: 2}}
    securityContext: {capabilities: {drop: [ALL]}, readOnlyRootFilesystem: true}
    readinessProbe: {tcpSocket: {port: 8080}}
    lifecycle: {preStop: {exec: {command: [drain]}}}
