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
- name: an earlier image
  state: NotYet
  object:
    apiVersion: opentelemetry.io/v1beta1
    kind: OpenTelemetryCollector
    metadata: {name: a, generation: 2}
    spec: {image: 'a:2'}
    status: {image: 'a:1', scale: {statusReplicas: 2/2}}
- name: its Deployment has rolled out
  state: Available
  object:
    apiVersion: opentelemetry.io/v1beta1
    kind: OpenTelemetryCollector
    metadata: {name: a, generation: 2}
    spec: {image: 'a:2'}
    status: {scale: {statusReplicas: 2/2}}
  related:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a-collector, generation: 3}
      spec: {replicas: 2, template: {spec: {containers: [{image: 'a:2'}]}}}
      status: {observedGeneration: 3, replicas: 2, updatedReplicas: 2, readyReplicas: 2}
- name: its Deployment has an earlier image
  state: NotYet
  object:
    apiVersion: opentelemetry.io/v1beta1
    kind: OpenTelemetryCollector
    metadata: {name: a, generation: 2}
    spec: {image: 'a:2'}
    status: {scale: {statusReplicas: 2/2}}
  related:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a-collector, generation: 3}
      spec: {replicas: 2, template: {spec: {containers: [{image: 'a:1'}]}}}
      status: {observedGeneration: 3, replicas: 2, updatedReplicas: 2, readyReplicas: 2}
- name: the ready pods are old
  state: NotYet
  object:
    apiVersion: opentelemetry.io/v1beta1
    kind: OpenTelemetryCollector
    metadata: {name: a, generation: 2}
    spec: {mode: statefulset}
    status: {scale: {statusReplicas: 2/2}}
  related:
    - apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: a-collector, generation: 3}
      spec: {replicas: 2}
      status: {observedGeneration: 3, replicas: 2, updatedReplicas: 0, readyReplicas: 2}
- name: its DaemonSet has rolled out
  state: Available
  object:
    apiVersion: opentelemetry.io/v1beta1
    kind: OpenTelemetryCollector
    metadata: {name: a, generation: 2}
    spec: {mode: daemonset}
    status: {version: 0.100.0}
  related:
    - apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: a-collector, generation: 3}
      spec: {}
      status: {observedGeneration: 3, desiredNumberScheduled: 2, numberReady: 2, updatedNumberScheduled: 2}
- name: its DaemonSet is rolling out
  state: NotYet
  object:
    apiVersion: opentelemetry.io/v1beta1
    kind: OpenTelemetryCollector
    metadata: {name: a, generation: 2}
    spec: {mode: daemonset}
    status: {version: 0.100.0}
  related:
    - apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: a-collector, generation: 3}
      spec: {}
      status: {observedGeneration: 3, desiredNumberScheduled: 2, numberReady: 2, updatedNumberScheduled: 1}
- name: unmanaged
  state: Suspended
  object:
    apiVersion: opentelemetry.io/v1beta1
    kind: OpenTelemetryCollector
    metadata: {name: a, generation: 2}
    spec: {managementState: unmanaged}
- name: its Deployment has rolled out
  state: Available
  object: {apiVersion: opentelemetry.io/v1alpha1, kind: TargetAllocator, metadata: {name: a, generation: 2}}
  related:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a-targetallocator, generation: 3}
      spec: {replicas: 2}
      status: {observedGeneration: 3, replicas: 2, updatedReplicas: 2, readyReplicas: 2}
- name: its Deployment is not there
  state: NotYet
  object:
    apiVersion: opentelemetry.io/v1alpha1
    kind: TargetAllocator
    metadata: {name: a, generation: 2}
    status: {version: 0.100.0}
  related: []
- name: its Deployment has rolled out
  state: Available
  object: {apiVersion: opentelemetry.io/v1alpha1, kind: OpAMPBridge, metadata: {name: a, generation: 2}}
  related:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a-opamp-bridge, generation: 3}
      spec: {replicas: 2}
      status: {observedGeneration: 3, replicas: 2, updatedReplicas: 2, readyReplicas: 2}
- name: reconciled, and judged alone
  state: Available
  object: {apiVersion: opentelemetry.io/v1alpha1, kind: OpAMPBridge, metadata: {name: a, generation: 2}, status: {version: 0.100.0}}
- name: ready
  state: Available
  object:
    apiVersion: opentelemetry.io/v1alpha1
    kind: ClusterObservability
    metadata: {name: a, generation: 2}
    status: {phase: Ready}
- name: not the oldest
  state: Failed
  object:
    apiVersion: opentelemetry.io/v1alpha1
    kind: ClusterObservability
    metadata: {name: a, generation: 2}
    status: {phase: Conflicted}
