- name: ready
  state: Available
  object:
    apiVersion: serving.knative.dev/v1
    kind: Service
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Ready, status: 'True'}
        - {type: ConfigurationsReady, status: 'True'}
        - {type: RoutesReady, status: 'True'}
- name: deploying
  state: NotYet
  object:
    apiVersion: serving.knative.dev/v1
    kind: Service
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: Unknown}]}
- name: no revision became ready
  state: Failed
  object:
    apiVersion: serving.knative.dev/v1
    kind: Service
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: RevisionMissing}]}
- name: waiting for a node
  state: NotYet
  object:
    apiVersion: serving.knative.dev/v1
    kind: Service
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: RevisionFailed, message: 0/3 nodes are available}]}
- name: scaled to zero
  state: Available
  object:
    apiVersion: serving.knative.dev/v1
    kind: Revision
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}, {type: Active, status: 'False', reason: NoTraffic}]}
- name: unschedulable
  state: NotYet
  object:
    apiVersion: serving.knative.dev/v1
    kind: Revision
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: Unschedulable}]}
- name: the container exits
  state: Failed
  object:
    apiVersion: serving.knative.dev/v1
    kind: Revision
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: ExitCode1}]}
