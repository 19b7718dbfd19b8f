- name: idle
  state: Available
  object:
    apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Ready, status: 'True'}
        - {type: Active, status: 'False'}
        - {type: Fallback, status: 'False'}
        - {type: Paused, status: Unknown}
- name: idle
  state: Available
  object:
    apiVersion: keda.sh/v1alpha1
    kind: ScaledJob
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Ready, status: 'True'}
        - {type: Active, status: 'False'}
        - {type: Fallback, status: 'False'}
        - {type: Paused, status: Unknown}
- name: a trigger does not answer
  state: NotYet
  object:
    apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: TriggerError}]}
- name: a trigger does not answer
  state: NotYet
  object:
    apiVersion: keda.sh/v1alpha1
    kind: ScaledJob
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: TriggerError}]}
- name: a rejected spec
  state: Failed
  object:
    apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', message: it doesn't have correct triggers specification}]}
- name: a rejected spec
  state: Failed
  object:
    apiVersion: keda.sh/v1alpha1
    kind: ScaledJob
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', message: it doesn't have correct triggers specification}]}
- name: paused
  state: Suspended
  object:
    apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: a, generation: 2, annotations: {autoscaling.keda.sh/paused: 'true'}}
- name: paused
  state: Suspended
  object:
    apiVersion: keda.sh/v1alpha1
    kind: ScaledJob
    metadata: {name: a, generation: 2, annotations: {autoscaling.keda.sh/paused: 'true'}}
- name: the HPA cannot be made yet
  state: NotYet
  object:
    apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: ScaledObjectCheckFailed}]}
- name: falling back
  state: NotYet
  object:
    apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}, {type: Fallback, status: 'True'}]}
- name: no metrics
  state: NotYet
  object:
    apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}, {type: HPAActive, status: 'False', reason: HPAMetricsUnavailable}]}
- name: no longer paused
  state: Available
  object:
    apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: a, generation: 2, annotations: {autoscaling.keda.sh/paused: 'false'}}
    status: {conditions: [{type: Ready, status: 'True'}]}
- name: held at zero
  state: Suspended
  object:
    apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: a, generation: 2, annotations: {autoscaling.keda.sh/paused-replicas: '0'}}
- name: no status
  state: Available
  object: {apiVersion: keda.sh/v1alpha1, kind: TriggerAuthentication, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: keda.sh/v1alpha1, kind: ClusterTriggerAuthentication, metadata: {name: a, generation: 2}}
- name: still paused after the annotation has gone
  state: Suspended
  object:
    apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}, {type: Paused, status: 'True'}]}
- name: sending
  state: Available
  object:
    apiVersion: eventing.keda.sh/v1alpha1
    kind: CloudEventSource
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Active, status: 'True'}]}
- name: no longer sending
  state: Failed
  object:
    apiVersion: eventing.keda.sh/v1alpha1
    kind: ClusterCloudEventSource
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Active, status: 'False'}]}
- name: ready
  state: Available
  object:
    apiVersion: http.keda.sh/v1beta1
    kind: InterceptorRoute
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}]}
- name: its ScaledObject is refused
  state: Failed
  object:
    apiVersion: http.keda.sh/v1alpha1
    kind: HTTPScaledObject
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: CreateError}]}
