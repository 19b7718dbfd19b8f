- name: every pod is ready
  state: Available
  object:
    apiVersion: opentelemetry.io/v1beta1
    kind: OpenTelemetryCollector
    metadata: {name: a, generation: 2}
    spec: {}
    status: {scale: {statusReplicas: 2/2}, conditions: [{type: Ready, status: 'True'}]}
- name: a sidecar
  state: Available
  object:
    apiVersion: opentelemetry.io/v1beta1
    kind: OpenTelemetryCollector
    metadata: {name: a, generation: 2}
    spec: {mode: sidecar}
    status: {version: 0.100.0}
- name: only reconciled
  state: NotYet
  object:
    apiVersion: opentelemetry.io/v1beta1
    kind: OpenTelemetryCollector
    metadata: {name: a, generation: 2}
    spec: {}
    status: {scale: {statusReplicas: 1/2}, conditions: [{type: Ready, status: 'True'}]}
- name: no pods yet
  state: NotYet
  object:
    apiVersion: opentelemetry.io/v1beta1
    kind: OpenTelemetryCollector
    metadata: {name: a, generation: 2}
    spec: {}
    status: {scale: {statusReplicas: 0/0}}
- name: not reconciled
  state: Failed
  object:
    apiVersion: opentelemetry.io/v1beta1
    kind: OpenTelemetryCollector
    metadata: {name: a, generation: 2}
    spec: {}
    status: {conditions: [{type: Ready, status: 'False', reason: ReconcileError}]}
- name: no status
  state: Available
  object: {apiVersion: opentelemetry.io/v1alpha1, kind: Instrumentation, metadata: {name: a, generation: 2}}
