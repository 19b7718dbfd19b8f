- name: ready, with a warning
  state: Available
  object:
    apiVersion: rabbitmq.com/v1beta1
    kind: RabbitmqCluster
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: AllReplicasReady, status: 'True'}
        - {type: ClusterAvailable, status: 'True'}
        - {type: NoWarnings, status: 'False'}
        - {type: ReconcileSuccess, status: 'True'}
- name: a replica is not ready
  state: NotYet
  object:
    apiVersion: rabbitmq.com/v1beta1
    kind: RabbitmqCluster
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: AllReplicasReady, status: 'False'}
        - {type: ClusterAvailable, status: 'True'}
        - {type: ReconcileSuccess, status: 'True'}
- name: waiting for its certificate
  state: NotYet
  object:
    apiVersion: rabbitmq.com/v1beta1
    kind: RabbitmqCluster
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: ReconcileSuccess, status: 'False', reason: TLSError}]}
- name: invalid
  state: Failed
  object:
    apiVersion: rabbitmq.com/v1beta1
    kind: RabbitmqCluster
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: ReconcileSuccess, status: 'False', reason: InvalidConfiguration}]}
- name: paused
  state: Suspended
  object:
    apiVersion: rabbitmq.com/v1beta1
    kind: RabbitmqCluster
    metadata: {name: a, generation: 2, labels: {rabbitmq.com/pauseReconciliation: 'true'}}
