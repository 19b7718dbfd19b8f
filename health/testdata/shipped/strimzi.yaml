- name: ready, with a warning
  state: Available
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: Kafka
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Warning, status: 'True'}, {type: Ready, status: 'True'}]}
- name: ready, with a warning
  state: Available
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaBridge
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Warning, status: 'True'}, {type: Ready, status: 'True'}]}
- name: ready, with a warning
  state: Available
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaConnect
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Warning, status: 'True'}, {type: Ready, status: 'True'}]}
- name: ready, with a warning
  state: Available
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaUser
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Warning, status: 'True'}, {type: Ready, status: 'True'}]}
- name: ready, with a warning
  state: Available
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaMirrorMaker2
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Warning, status: 'True'}, {type: Ready, status: 'True'}]}
- name: invalid
  state: Failed
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: Kafka
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: NotReady, status: 'True', reason: InvalidResourceException}]}
- name: invalid
  state: Failed
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaBridge
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: NotReady, status: 'True', reason: InvalidResourceException}]}
- name: invalid
  state: Failed
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaConnect
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: NotReady, status: 'True', reason: InvalidResourceException}]}
- name: invalid
  state: Failed
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaUser
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: NotReady, status: 'True', reason: InvalidResourceException}]}
- name: invalid
  state: Failed
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaMirrorMaker2
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: NotReady, status: 'True', reason: InvalidResourceException}]}
- name: paused
  state: Suspended
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: Kafka
    metadata: {name: a, generation: 2, annotations: {strimzi.io/pause-reconciliation: 'true'}}
- name: paused
  state: Suspended
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaBridge
    metadata: {name: a, generation: 2, annotations: {strimzi.io/pause-reconciliation: 'true'}}
- name: paused
  state: Suspended
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaConnect
    metadata: {name: a, generation: 2, annotations: {strimzi.io/pause-reconciliation: 'true'}}
- name: paused
  state: Suspended
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaUser
    metadata: {name: a, generation: 2, annotations: {strimzi.io/pause-reconciliation: 'true'}}
- name: paused
  state: Suspended
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaMirrorMaker2
    metadata: {name: a, generation: 2, annotations: {strimzi.io/pause-reconciliation: 'true'}}
- name: being created
  state: NotYet
  object:
    apiVersion: kafka.strimzi.io/v1beta2
    kind: Kafka
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: NotReady, status: 'True', reason: Creating}]}
- name: slow to start
  state: NotYet
  object:
    apiVersion: kafka.strimzi.io/v1beta2
    kind: Kafka
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: NotReady, status: 'True', reason: TimeoutException}]}
- name: a connector failed
  state: Failed
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaMirrorMaker2
    metadata: {name: a, generation: 2}
    status: {connectors: [{connector: {state: FAILED}}], conditions: [{type: NotReady, status: 'True'}]}
- name: ready
  state: Available
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaTopic
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}]}
- name: unmanaged
  state: Available
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaTopic
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Unmanaged, status: 'True'}]}
- name: no broker answers
  state: NotYet
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaTopic
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: KafkaError}]}
- name: an unsupported change
  state: Failed
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaTopic
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: NotSupported}]}
- name: paused
  state: Suspended
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaTopic
    metadata: {name: a, generation: 2, annotations: {strimzi.io/pause-reconciliation: 'true'}}
- name: running
  state: Available
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaConnector
    metadata: {name: a, generation: 2}
    status:
      connectorStatus: {connector: {state: RUNNING}, tasks: [{state: RUNNING}]}
      conditions: [{type: Ready, status: 'True'}]
- name: unassigned
  state: NotYet
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaConnector
    metadata: {name: a, generation: 2}
    status: {connectorStatus: {connector: {state: UNASSIGNED}}, conditions: [{type: Ready, status: 'True'}]}
- name: a task failed
  state: Failed
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaConnector
    metadata: {name: a, generation: 2}
    status:
      connectorStatus: {connector: {state: RUNNING}, tasks: [{state: FAILED}]}
      conditions: [{type: NotReady, status: 'True'}]
- name: a task will be restarted
  state: NotYet
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaConnector
    metadata: {name: a, generation: 2}
    spec: {autoRestart: {}}
    status: {connectorStatus: {tasks: [{state: FAILED}]}, conditions: [{type: NotReady, status: 'True'}]}
- name: stopped
  state: Suspended
  object: {apiVersion: kafka.strimzi.io/v1, kind: KafkaConnector, metadata: {name: a, generation: 2}, spec: {state: stopped}}
- name: paused by the older field
  state: Suspended
  object: {apiVersion: kafka.strimzi.io/v1, kind: KafkaConnector, metadata: {name: a, generation: 2}, spec: {pause: true}}
- name: done
  state: Available
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaRebalance
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}]}
- name: a template
  state: Available
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaRebalance
    metadata: {name: a, generation: 2, annotations: {strimzi.io/rebalance-template: 'true'}}
- name: rebalancing
  state: NotYet
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaRebalance
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Rebalancing, status: 'True'}]}
- name: waiting for approval
  state: Suspended
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaRebalance
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: ProposalReady, status: 'True'}]}
- name: approves itself
  state: NotYet
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaRebalance
    metadata: {name: a, generation: 2, annotations: {strimzi.io/rebalance-auto-approval: 'true'}}
    status: {conditions: [{type: ProposalReady, status: 'True'}]}
- name: not ready
  state: Failed
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaRebalance
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: NotReady, status: 'True'}]}
- name: assigned
  state: Available
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaNodePool
    metadata: {name: a, generation: 2}
    spec: {replicas: 2}
    status: {nodeIds: [0, 1]}
- name: scaling up
  state: NotYet
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaNodePool
    metadata: {name: a, generation: 2}
    spec: {replicas: 3}
    status: {nodeIds: [0, 1]}
- name: ready
  state: Available
  object:
    apiVersion: core.strimzi.io/v1
    kind: StrimziPodSet
    metadata: {name: a, generation: 2}
    status: {pods: 3, readyPods: 3, currentPods: 3}
- name: an old pod is left
  state: NotYet
  object:
    apiVersion: core.strimzi.io/v1
    kind: StrimziPodSet
    metadata: {name: a, generation: 2}
    status: {pods: 3, readyPods: 3, currentPods: 2}
- name: its Secret is on its way
  state: NotYet
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaUser
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: NotReady, status: 'True', reason: InvalidResourceException, message: Secret app-password does not exist}]}
- name: its pools are on their way
  state: NotYet
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: Kafka
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: NotReady, status: 'True', reason: InvalidConfigurationException, message: No KafkaNodePools found for Kafka cluster a}]}
- name: an unknown version
  state: Failed
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: Kafka
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: NotReady, status: 'True', reason: UnsupportedKafkaVersionException}]}
- name: a task failed
  state: Failed
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaMirrorMaker2
    metadata: {name: a, generation: 2}
    status: {connectors: [{name: b, connector: {state: RUNNING}, tasks: [{state: FAILED}]}], conditions: [{type: Ready, status: 'True'}]}
- name: a task will be restarted
  state: NotYet
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaMirrorMaker2
    metadata: {name: a, generation: 2}
    spec: {mirrors: [{sourceConnector: {autoRestart: {}}}]}
    status: {connectors: [{name: b, connector: {state: RUNNING}, tasks: [{state: FAILED}]}], conditions: [{type: Ready, status: 'True'}]}
- name: an unknown setting
  state: Failed
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaTopic
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: KafkaError, message: 'InvalidConfigurationException: no such setting'}]}
- name: its replicas are being changed
  state: NotYet
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaTopic
    metadata: {name: a, generation: 2}
    status: {replicasChange: {state: ongoing}, conditions: [{type: Ready, status: 'True'}]}
- name: invalid
  state: Failed
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaConnector
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: NotReady, status: 'True', reason: InvalidResourceException}]}
- name: a proposal for an earlier spec
  state: NotYet
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaRebalance
    metadata: {name: a, generation: 2}
    status: {observedGeneration: 1, conditions: [{type: ProposalReady, status: 'True'}]}
- name: about to be refreshed
  state: NotYet
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaRebalance
    metadata: {name: a, generation: 2, annotations: {strimzi.io/rebalance: refresh}}
    status: {conditions: [{type: Ready, status: 'True'}]}
- name: its pods are ready
  state: Available
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaNodePool
    metadata: {name: a, generation: 2, labels: {strimzi.io/cluster: k}}
    spec: {replicas: 2}
    status: {nodeIds: [0, 1]}
  related:
    - apiVersion: core.strimzi.io/v1
      kind: StrimziPodSet
      metadata: {name: k-a, generation: 3}
      status: {observedGeneration: 3, pods: 2, currentPods: 2, readyPods: 2}
- name: a pod is not ready
  state: NotYet
  object:
    apiVersion: kafka.strimzi.io/v1
    kind: KafkaNodePool
    metadata: {name: a, generation: 2, labels: {strimzi.io/cluster: k}}
    spec: {replicas: 2}
    status: {nodeIds: [0, 1]}
  related:
    - apiVersion: core.strimzi.io/v1
      kind: StrimziPodSet
      metadata: {name: k-a, generation: 3}
      status: {observedGeneration: 3, pods: 2, currentPods: 2, readyPods: 1}
