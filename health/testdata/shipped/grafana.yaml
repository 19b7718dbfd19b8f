- name: complete
  state: Available
  object:
    apiVersion: grafana.integreatly.org/v1beta1
    kind: Grafana
    metadata: {name: a, generation: 2}
    status: {stage: complete, stageStatus: success}
- name: complete for an earlier spec
  state: NotYet
  object:
    apiVersion: grafana.integreatly.org/v1beta1
    kind: Grafana
    metadata: {name: a, generation: 2}
    status: {stage: complete, stageStatus: success, conditions: [{type: GrafanaReady, status: 'True', observedGeneration: 1}]}
- name: under way
  state: NotYet
  object:
    apiVersion: grafana.integreatly.org/v1beta1
    kind: Grafana
    metadata: {name: a, generation: 2}
    status: {stage: deployment, stageStatus: in progress}
- name: suspended
  state: Suspended
  object: {apiVersion: grafana.integreatly.org/v1beta1, kind: Grafana, metadata: {name: a, generation: 2}, spec: {suspend: true}}
- name: synchronized
  state: Available
  object:
    apiVersion: grafana.integreatly.org/v1beta1
    kind: GrafanaDashboard
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: DashboardSynchronized, status: 'True', observedGeneration: 2}]}
- name: Grafana is starting
  state: NotYet
  object:
    apiVersion: grafana.integreatly.org/v1beta1
    kind: GrafanaDashboard
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: DashboardSynchronized, status: 'False', reason: ApplyFailed, observedGeneration: 2}]}
- name: no instance matches
  state: NotYet
  object:
    apiVersion: grafana.integreatly.org/v1beta1
    kind: GrafanaDashboard
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: DashboardSynchronized, status: 'True', observedGeneration: 2}
        - {type: NoMatchingInstance, status: 'True', observedGeneration: 2}
- name: suspended
  state: Suspended
  object:
    apiVersion: grafana.integreatly.org/v1beta1
    kind: GrafanaDashboard
    metadata: {name: a, generation: 2}
    spec: {suspend: true}
- name: invalid
  state: Failed
  object:
    apiVersion: grafana.integreatly.org/v1beta1
    kind: GrafanaDashboard
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: InvalidSpec, status: 'True', observedGeneration: 2}]}
- name: synchronized
  state: Available
  object:
    apiVersion: grafana.integreatly.org/v1beta1
    kind: GrafanaMuteTiming
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: MuteTimingSynchronized, status: 'True'}]}
- name: its routes form a loop
  state: Failed
  object:
    apiVersion: grafana.integreatly.org/v1beta1
    kind: GrafanaNotificationPolicy
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: NotificationPolicyLoopDetected, status: 'True'}]}
- name: no status
  state: Available
  object: {apiVersion: grafana.integreatly.org/v1beta1, kind: GrafanaNotificationPolicyRoute, metadata: {name: a, generation: 2}}
- name: invalid
  state: Failed
  object:
    apiVersion: grafana.integreatly.org/v1beta1
    kind: GrafanaNotificationPolicyRoute
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: InvalidSpec, status: 'True'}]}
