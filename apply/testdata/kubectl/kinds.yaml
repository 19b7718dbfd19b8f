# Two manifests of each kind, which the random edits mix. "POD" stands for a template from pods.yaml.
{apiVersion: apps/v1, kind: Deployment, spec: {selector: {matchLabels: {app: a}}, template: POD,
  replicas: 2, minReadySeconds: 5, strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}}}
---
{apiVersion: apps/v1, kind: Deployment, spec: {selector: {matchLabels: {app: a}}, template: POD,
  replicas: 0, paused: false, revisionHistoryLimit: 3, strategy: {type: Recreate}}}
---
{apiVersion: apps/v1, kind: StatefulSet, spec: {selector: {matchLabels: {app: a}}, template: POD,
  replicas: 2, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}, ordinals: {start: 1}}}
---
{apiVersion: apps/v1, kind: StatefulSet, spec: {selector: {matchLabels: {app: a}}, template: POD,
  updateStrategy: {type: OnDelete}, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}}
---
{apiVersion: apps/v1, kind: DaemonSet, spec: {selector: {matchLabels: {app: a}}, template: POD, updateStrategy: {rollingUpdate: {maxUnavailable: 2}}}}
---
{apiVersion: apps/v1, kind: DaemonSet, spec: {selector: {matchLabels: {app: a}}, template: POD, updateStrategy: {type: OnDelete}, minReadySeconds: 1}}
---
{apiVersion: batch/v1, kind: CronJob, spec: {schedule: "0 0 * * *", suspend: true, jobTemplate: {metadata: {labels: {a: b}}, spec: {backoffLimit: 1, template: POD}}}}
---
{apiVersion: batch/v1, kind: CronJob, spec: {schedule: "@daily", concurrencyPolicy: Forbid, jobTemplate: {spec: {parallelism: 2, template: POD}}}}
---
{apiVersion: v1, kind: Service, spec: {selector: {app: a, version: v1}, ports: [{name: http, port: 80, targetPort: http}, {name: dns, port: 53, protocol: UDP}],
  sessionAffinity: ClientIP, sessionAffinityConfig: {clientIP: {timeoutSeconds: 60}}}}
---
{apiVersion: v1, kind: Service, spec: {type: NodePort, externalTrafficPolicy: Local, selector: {app: b},
  ports: [{name: web, port: 8080}, {name: dns-tcp, port: 53, appProtocol: dns}]}}
---
{apiVersion: v1, kind: ConfigMap, data: {a: "1", b.conf: "x\n", c: ""}, binaryData: {d: YQ==}}
---
{apiVersion: v1, kind: ConfigMap, data: {a: "2", e: "3"}, immutable: false}
---
{apiVersion: v1, kind: Secret, data: {a: YQ==, b: Yg==}, stringData: {c: c}}
---
{apiVersion: v1, kind: Secret, type: Opaque, data: {c: YQ==}, stringData: {a: other, d: ""}}
---
{apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {ingressClassName: a, tls: [{hosts: [a.example.com], secretName: a}],
  rules: [{host: a.example.com, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: a, port: {number: 80}}}}]}}],
  defaultBackend: {service: {name: a, port: {number: 80}}}}}
---
{apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {defaultBackend: {service: {name: b, port: {name: http}}}, rules: [{host: b.example.com}]}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {podSelector: {matchLabels: {app: a}},
  ingress: [{from: [{podSelector: {}}, {namespaceSelector: {matchLabels: {a: b}}}], ports: [{port: 80}]}]}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {podSelector: {matchExpressions: [{key: a, operator: Exists}]},
  policyTypes: [Ingress, Egress], egress: [{ports: [{port: 53, protocol: UDP}]}, {}]}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {minAvailable: 1, selector: {matchLabels: {app: a, version: v1}}}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {maxUnavailable: 50%, unhealthyPodEvictionPolicy: AlwaysAllow, selector: {matchExpressions: [{key: a, operator: Exists}]}}}
---
{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: none}, minReplicas: 2, maxReplicas: 5,
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}], behavior: {scaleDown: {stabilizationWindowSeconds: 60}}}}
---
{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: none}, maxReplicas: 9,
  behavior: {scaleUp: {selectPolicy: Min, policies: [{type: Pods, value: 1, periodSeconds: 30}]}}}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, rules: [{apiGroups: [""], resources: [pods, services], verbs: [get, list]}, {apiGroups: [apps], resources: [deployments], verbs: [get]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, rules: [{apiGroups: [""], resources: [secrets], resourceNames: [a], verbs: [watch]}]}
---
{apiVersion: WIDGETS, kind: Widget, spec: {size: 2, note: a, tls: {secret: a, issuer: {name: a}}, retry: {attempts: 1}, target: {name: a}, labels: {a: b, c: d}, hosts: [a, b],
  steps: [{run: a}, {run: b, shell: bash}], ports: [{name: a, port: 1, options: {a: b}}, {name: b, protocol: UDP}], peers: [{name: a}, {name: a, zone: far, weight: 1}],
  values: {a: {b: {c: 1}}, list: [{x: 1}, 2]}}}
---
{apiVersion: WIDGETS, kind: Widget, spec: {tls: {secret: b}, retry: {backoff: 1s}, target: {kind: Pod}, labels: {a: x}, hosts: [c],
  ports: [{name: c, port: 3}], peers: [{name: b, weight: 2}], values: {a: text, list: {x: 1}, d: {e: 1.5}}}}
