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
- name: an invalid update
  state: Failed
  object:
    apiVersion: rabbitmq.com/v1beta1
    kind: RabbitmqCluster
    metadata: {name: a, generation: 2}
    status: {observedGeneration: 1, conditions: [{type: ReconcileSuccess, status: 'False', reason: InvalidConfiguration}]}
- name: a corrected spec is rolling out
  state: NotYet
  object:
    apiVersion: rabbitmq.com/v1beta1
    kind: RabbitmqCluster
    metadata: {name: a, generation: 2}
    status: {observedGeneration: 1, conditions: [{type: AllReplicasReady, status: 'False', reason: NotAllPodsReady}, {type: ReconcileSuccess, status: 'False', reason: InvalidConfiguration}]}
- name: scaled down
  state: Failed
  object:
    apiVersion: rabbitmq.com/v1beta1
    kind: RabbitmqCluster
    metadata: {name: a, generation: 2}
    status: {observedGeneration: 1, conditions: [{type: ReconcileSuccess, status: 'False', reason: UnsupportedOperation}]}
- name: a smaller volume
  state: Failed
  object:
    apiVersion: rabbitmq.com/v1beta1
    kind: RabbitmqCluster
    metadata: {name: a, generation: 2}
    status: {observedGeneration: 1, conditions: [{type: ReconcileSuccess, status: 'False', reason: FailedReconcilePVC, message: shrinking persistent volumes is not supported}]}
- name: scaled to zero
  state: Suspended
  object: {apiVersion: rabbitmq.com/v1beta1, kind: RabbitmqCluster, metadata: {name: a, generation: 2}, spec: {replicas: 0}}
- name: declared
  state: Available
  object:
    apiVersion: rabbitmq.com/v1beta1
    kind: Queue
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}]}
- name: the broker is starting
  state: NotYet
  object:
    apiVersion: rabbitmq.com/v1beta1
    kind: Queue
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: FailedCreateOrUpdate, message: connection refused}]}
- name: the broker refuses an update
  state: Failed
  object:
    apiVersion: rabbitmq.com/v1beta1
    kind: Queue
    metadata: {name: a, generation: 2}
    status: {observedGeneration: 1, conditions: [{type: Ready, status: 'False', reason: FailedCreateOrUpdate, message: 'Error 400 (bad_request): inequivalent arg'}]}
- name: its user is not there yet
  state: NotYet
  object:
    apiVersion: rabbitmq.com/v1beta1
    kind: Permission
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: FailedCreateOrUpdate, message: 'Error 400 (bad_request): vhost_or_user_not_found'}]}
- name: its namespace is not allowed
  state: Failed
  object:
    apiVersion: rabbitmq.com/v1beta1
    kind: Vhost
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: FailedCreateOrUpdate, message: resource is not allowed to reference it}]}
