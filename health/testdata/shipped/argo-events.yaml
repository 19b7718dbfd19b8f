- name: deployed
  state: Available
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: EventBus
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Configured, status: 'True'}, {type: Deployed, status: 'True'}]}
- name: an invalid spec
  state: Failed
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: EventBus
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Configured, status: 'False', reason: InvalidSpec}, {type: Deployed, status: Unknown}]}
- name: deployed
  state: Available
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: EventSource
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: SourcesProvided, status: 'True'}, {type: Deployed, status: 'True'}]}
- name: waiting for the bus
  state: NotYet
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: EventSource
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: SourcesProvided, status: 'True'}, {type: Deployed, status: 'False', reason: GetEventBusFailed}]}
- name: an invalid source
  state: Failed
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: EventSource
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: SourcesProvided, status: 'False', reason: InvalidEventSource}]}
- name: deployed
  state: Available
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Sensor
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: DependenciesProvided, status: 'True'}
        - {type: TriggersProvided, status: 'True'}
        - {type: Deployed, status: 'True'}
- name: an empty list of conditions
  state: NotYet
  object: {apiVersion: argoproj.io/v1alpha1, kind: Sensor, metadata: {name: a, generation: 2}, status: {conditions: []}}
- name: invalid triggers
  state: Failed
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Sensor
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: TriggersProvided, status: 'False', reason: InvalidTriggers}]}
