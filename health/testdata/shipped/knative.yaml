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
- name: ready
  state: Available
  object:
    apiVersion: eventing.knative.dev/v1
    kind: Broker
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}]}
- name: ready
  state: Available
  object:
    apiVersion: messaging.knative.dev/v1
    kind: Channel
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}]}
- name: ready
  state: Available
  object:
    apiVersion: flows.knative.dev/v1
    kind: Sequence
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}]}
- name: ready
  state: Available
  object:
    apiVersion: sources.knative.dev/v1
    kind: PingSource
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}]}
- name: ready
  state: Available
  object:
    apiVersion: sinks.knative.dev/v1alpha1
    kind: JobSink
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}]}
- name: ready
  state: Available
  object:
    apiVersion: operator.knative.dev/v1beta1
    kind: KnativeServing
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}]}
- name: no broker yet
  state: NotYet
  object:
    apiVersion: eventing.knative.dev/v1
    kind: Trigger
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: BrokerDoesNotExist}]}
- name: a version is skipped
  state: Failed
  object:
    apiVersion: operator.knative.dev/v1beta1
    kind: KnativeEventing
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: VersionMigrationEligible, status: 'False', reason: Error}]}
- name: no status
  state: Available
  object: {apiVersion: caching.internal.knative.dev/v1alpha1, kind: Image, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: networking.internal.knative.dev/v1alpha1, kind: ClusterDomainClaim, metadata: {name: a, generation: 2}}
