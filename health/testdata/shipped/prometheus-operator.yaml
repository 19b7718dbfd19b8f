- name: available
  state: Available
  object:
    apiVersion: monitoring.coreos.com/v1
    kind: Prometheus
    metadata: {name: a, generation: 2}
    status:
      replicas: 2
      updatedReplicas: 2
      conditions:
        - {type: Available, status: 'True', observedGeneration: 2}
        - {type: Reconciled, status: 'True', observedGeneration: 2}
- name: available
  state: Available
  object:
    apiVersion: monitoring.coreos.com/v1
    kind: Alertmanager
    metadata: {name: a, generation: 2}
    status:
      replicas: 2
      updatedReplicas: 2
      conditions:
        - {type: Available, status: 'True', observedGeneration: 2}
        - {type: Reconciled, status: 'True', observedGeneration: 2}
- name: available
  state: Available
  object:
    apiVersion: monitoring.coreos.com/v1
    kind: ThanosRuler
    metadata: {name: a, generation: 2}
    status:
      replicas: 2
      updatedReplicas: 2
      conditions:
        - {type: Available, status: 'True', observedGeneration: 2}
        - {type: Reconciled, status: 'True', observedGeneration: 2}
- name: not reconciled
  state: Failed
  object:
    apiVersion: monitoring.coreos.com/v1
    kind: Prometheus
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Available, status: 'True', observedGeneration: 2}
        - {type: Reconciled, status: 'False', observedGeneration: 2}
- name: not reconciled
  state: Failed
  object:
    apiVersion: monitoring.coreos.com/v1
    kind: Alertmanager
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Available, status: 'True', observedGeneration: 2}
        - {type: Reconciled, status: 'False', observedGeneration: 2}
- name: not reconciled
  state: Failed
  object:
    apiVersion: monitoring.coreos.com/v1
    kind: ThanosRuler
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Available, status: 'True', observedGeneration: 2}
        - {type: Reconciled, status: 'False', observedGeneration: 2}
- name: paused
  state: Suspended
  object: {apiVersion: monitoring.coreos.com/v1, kind: Prometheus, metadata: {name: a, generation: 2}, spec: {paused: true}}
- name: paused
  state: Suspended
  object: {apiVersion: monitoring.coreos.com/v1, kind: Alertmanager, metadata: {name: a, generation: 2}, spec: {paused: true}}
- name: paused
  state: Suspended
  object: {apiVersion: monitoring.coreos.com/v1, kind: ThanosRuler, metadata: {name: a, generation: 2}, spec: {paused: true}}
- name: some pods are not ready
  state: NotYet
  object:
    apiVersion: monitoring.coreos.com/v1
    kind: Prometheus
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Available, status: Degraded, reason: SomePodsNotReady, observedGeneration: 2}
        - {type: Reconciled, status: 'True', observedGeneration: 2}
- name: an old pod is left
  state: NotYet
  object:
    apiVersion: monitoring.coreos.com/v1
    kind: Prometheus
    metadata: {name: a, generation: 2}
    status:
      replicas: 2
      updatedReplicas: 1
      conditions:
        - {type: Available, status: 'True', observedGeneration: 2}
        - {type: Reconciled, status: 'True', observedGeneration: 2}
- name: available for an earlier spec
  state: NotYet
  object:
    apiVersion: monitoring.coreos.com/v1
    kind: Prometheus
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Available, status: 'True', observedGeneration: 1}
        - {type: Reconciled, status: 'True', observedGeneration: 1}
- name: available
  state: Available
  object:
    apiVersion: monitoring.coreos.com/v1alpha1
    kind: PrometheusAgent
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Available, status: 'True', observedGeneration: 2}
        - {type: Reconciled, status: 'True', observedGeneration: 2}
- name: starting
  state: NotYet
  object:
    apiVersion: monitoring.coreos.com/v1alpha1
    kind: PrometheusAgent
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Available, status: 'False', observedGeneration: 2}
        - {type: Reconciled, status: 'True', observedGeneration: 2}
- name: no status
  state: Available
  object: {apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: monitoring.coreos.com/v1, kind: PodMonitor, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: monitoring.coreos.com/v1, kind: Probe, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: monitoring.coreos.com/v1, kind: PrometheusRule, metadata: {name: a, generation: 2}}
- name: rejected
  state: Failed
  object:
    apiVersion: monitoring.coreos.com/v1
    kind: ServiceMonitor
    metadata: {name: a, generation: 2}
    status:
      bindings:
        - {name: main, conditions: [{type: Accepted, status: 'False', reason: InvalidConfiguration, observedGeneration: 2}]}
- name: rejected
  state: Failed
  object:
    apiVersion: monitoring.coreos.com/v1
    kind: PodMonitor
    metadata: {name: a, generation: 2}
    status:
      bindings:
        - {name: main, conditions: [{type: Accepted, status: 'False', reason: InvalidConfiguration, observedGeneration: 2}]}
- name: rejected
  state: Failed
  object:
    apiVersion: monitoring.coreos.com/v1
    kind: Probe
    metadata: {name: a, generation: 2}
    status:
      bindings:
        - {name: main, conditions: [{type: Accepted, status: 'False', reason: InvalidConfiguration, observedGeneration: 2}]}
- name: rejected
  state: Failed
  object:
    apiVersion: monitoring.coreos.com/v1
    kind: PrometheusRule
    metadata: {name: a, generation: 2}
    status:
      bindings:
        - {name: main, conditions: [{type: Accepted, status: 'False', reason: InvalidConfiguration, observedGeneration: 2}]}
- name: accepted
  state: Available
  object:
    apiVersion: monitoring.coreos.com/v1
    kind: ServiceMonitor
    metadata: {name: a, generation: 2}
    status: {bindings: [{name: main, conditions: [{type: Accepted, status: 'True', observedGeneration: 2}]}]}
- name: an earlier spec was rejected
  state: NotYet
  object:
    apiVersion: monitoring.coreos.com/v1
    kind: ServiceMonitor
    metadata: {name: a, generation: 2}
    status: {bindings: [{name: main, conditions: [{type: Accepted, status: 'False', observedGeneration: 1}]}]}
- name: no status
  state: Available
  object: {apiVersion: monitoring.coreos.com/v1alpha1, kind: ScrapeConfig, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: monitoring.coreos.com/v1alpha1, kind: AlertmanagerConfig, metadata: {name: a, generation: 2}}
- name: rejected
  state: Failed
  object:
    apiVersion: monitoring.coreos.com/v1alpha1
    kind: ScrapeConfig
    metadata: {name: a, generation: 2}
    status:
      bindings:
        - {name: main, conditions: [{type: Accepted, status: 'False', reason: InvalidConfiguration, observedGeneration: 2}]}
- name: rejected
  state: Failed
  object:
    apiVersion: monitoring.coreos.com/v1alpha1
    kind: AlertmanagerConfig
    metadata: {name: a, generation: 2}
    status:
      bindings:
        - {name: main, conditions: [{type: Accepted, status: 'False', reason: InvalidConfiguration, observedGeneration: 2}]}
