- name: initialized
  state: Available
  object: {apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {name: a, generation: 2}, status: {phase: Initialized}}
- name: promoted
  state: Available
  object: {apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {name: a, generation: 2}, status: {phase: Succeeded}}
- name: waiting for a webhook
  state: NotYet
  object: {apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {name: a, generation: 2}, status: {phase: WaitingPromotion}}
- name: rolled back
  state: Failed
  object: {apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {name: a, generation: 2}, status: {phase: Failed}}
- name: suspended
  state: Suspended
  object: {apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {name: a, generation: 2}, spec: {suspend: true}}
- name: no status
  state: Available
  object: {apiVersion: flagger.app/v1beta1, kind: MetricTemplate, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: flagger.app/v1beta1, kind: AlertProvider, metadata: {name: a, generation: 2}}
- name: a template that differs only by Flagger's own changes
  state: Available
  object: &promoted {apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {name: a}, spec: {targetRef: {kind: DaemonSet, name: a}}, status: {phase: Succeeded}}
  related:
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: a}
    spec:
      template:
        metadata: {labels: {app: a}, annotations: {kustomize.toolkit.fluxcd.io/checksum: x}}
        spec: {nodeSelector: {flagger.app/scale-to-zero: 'true'}, volumes: [{name: v, configMap: {name: settings}}]}
  - &primary
    apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: a-primary}
    spec:
      template:
        metadata: {labels: {app: a-primary}, annotations: {flagger-id: x}}
        spec: {volumes: [{name: v, configMap: {name: settings-primary}}]}
- name: another ConfigMap that Flagger has not seen
  state: NotYet
  object: *promoted
  related:
  - {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: a}, spec: {template: {metadata: {labels: {app: a}}, spec: {volumes: [{name: v, configMap: {name: other}}]}}}}
  - *primary
- name: a value that gains the suffix of Flagger's names
  state: NotYet
  object: *promoted
  related:
  - {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: a}, spec: {template: {metadata: {labels: {}}, spec: {containers: [{env: [{name: DB, value: pg-primary}]}]}}}}
  - {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: a-primary}, spec: {template: {metadata: {labels: {}}, spec: {containers: [{env: [{name: DB, value: pg}]}]}}}}
- name: a changed ConfigMap that Flagger has not seen
  state: NotYet
  object: {apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {name: a}, spec: {targetRef: {kind: Deployment, name: a}}, status: {phase: Succeeded, trackedConfigs: {configmap/settings: x}}}
  related: &changed
  - &target {apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: &same {template: {metadata: {labels: {}}, spec: {}}}}
  - &copy {apiVersion: apps/v1, kind: Deployment, metadata: {name: a-primary}, spec: *same}
  - &settings {apiVersion: v1, kind: ConfigMap, metadata: {name: settings-primary}, data: {mode: old}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: new}}
- name: a changed ConfigMap that has failed
  state: Failed
  object: &failed
    apiVersion: flagger.app/v1beta1
    kind: Canary
    metadata: {name: a}
    spec: {targetRef: {kind: Deployment, name: a}}
    status: {phase: Failed, lastAppliedSpec: x, lastPromotedSpec: x, trackedConfigs: {configmap/settings: x}}
  related: *changed
- name: back to the promoted ConfigMap
  state: Available
  object: *failed
  related: [*target, *copy, *settings, {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: old}}]
