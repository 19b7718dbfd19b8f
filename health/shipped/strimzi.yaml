# Source: strimzi/strimzi-kafka-operator, api/, StatusUtils.java, AbstractConnectOperator.java and topic-operator/.

# A failure is NotReady=True, with a Java exception's name as the reason. A slow start passes through Creating and timeouts.
- apiVersion: kafka.strimzi.io/v1
  kind: Kafka
  suspended: &paused >-
    metadata.?annotations[?'strimzi.io/pause-reconciliation'].orValue('') == 'true'
  failed: &invalid >-
    status.conditions.exists(c, c.type == 'NotReady' && c.status == 'True' && c.?reason.orValue('').startsWith('Invalid'))
  current: &ready >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
- {apiVersion: kafka.strimzi.io/v1, kind: KafkaBridge, suspended: *paused, failed: *invalid, current: *ready}
- {apiVersion: kafka.strimzi.io/v1, kind: KafkaConnect, suspended: *paused, failed: *invalid, current: *ready}
- {apiVersion: kafka.strimzi.io/v1, kind: KafkaUser, suspended: *paused, failed: *invalid, current: *ready}
- apiVersion: kafka.strimzi.io/v1
  kind: KafkaMirrorMaker2
  suspended: *paused
  failed: >-
    status.conditions.exists(c, c.type == 'NotReady' && c.status == 'True' && c.?reason.orValue('').startsWith('Invalid')) ||
    status.?connectors.orValue([]).exists(c, c.?connector.?state.orValue('') == 'FAILED')
  current: *ready

# The topic operator writes Ready=False instead. KafkaError may only mean that the brokers are not up yet.
- apiVersion: kafka.strimzi.io/v1
  kind: KafkaTopic
  suspended: *paused
  failed: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'False' &&
    c.?reason.orValue('') in ['NotSupported', 'ResourceConflict'])
  current: >-
    status.conditions.exists(c, c.type in ['Ready', 'Unmanaged'] && c.status == 'True')

# Kafka Connect's own report is in connectorStatus. A failed connector or task stays failed unless autoRestart is on.
- apiVersion: kafka.strimzi.io/v1
  kind: KafkaConnector
  suspended: >-
    metadata.?annotations[?'strimzi.io/pause-reconciliation'].orValue('') == 'true' ||
    self.?spec.?state.orValue(self.?spec.?pause.orValue(false) ? 'paused' : 'running') in ['paused', 'stopped']
  failed: >-
    !self.?spec.?autoRestart.?enabled.orValue(self.?spec.?autoRestart.hasValue()) &&
    (status.?connectorStatus.?connector.?state.orValue('') == 'FAILED' ||
    status.?connectorStatus.?tasks.orValue([]).exists(t, t.state == 'FAILED'))
  current: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    status.connectorStatus.connector.state == 'RUNNING' &&
    status.connectorStatus.?tasks.orValue([]).all(t, t.state == 'RUNNING')
  message: >-
    (['the connector is ' + status.connectorStatus.connector.state] +
    status.connectorStatus.?tasks.orValue([]).filter(t, t.state != 'RUNNING').map(t,
    'a task is ' + t.state + (has(t.trace) ? ': ' + t.trace.split('\n')[0] : ''))).join('; ')

# The state is the type of a condition. A proposal waits for approval, NotReady for a refresh, and a template is never run.
- apiVersion: kafka.strimzi.io/v1
  kind: KafkaRebalance
  suspended: >-
    metadata.?annotations[?'strimzi.io/pause-reconciliation'].orValue('') == 'true' ||
    self.?status.?conditions.orValue([]).exists(c, c.status == 'True' && (c.type == 'Stopped' || c.type == 'ProposalReady' &&
    metadata.?annotations[?'strimzi.io/rebalance-auto-approval'].orValue('') != 'true' &&
    metadata.?annotations[?'strimzi.io/rebalance'].orValue('') != 'approve'))
  failed: >-
    self.?status.?conditions.orValue([]).exists(c, c.type == 'NotReady' && c.status == 'True')
  current: >-
    metadata.?annotations[?'strimzi.io/rebalance-template'].orValue('') == 'true' ||
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')

# A pool reports the node IDs that it was given. Whether those nodes are ready is told by its Kafka.
- apiVersion: kafka.strimzi.io/v1
  kind: KafkaNodePool
  current: size(status.?nodeIds.orValue([])) == spec.replicas
  message: >-
    string(size(status.?nodeIds.orValue([]))) + ' of ' + string(spec.replicas) + ' nodes assigned'

# It counts pods under names of its own.
- apiVersion: core.strimzi.io/v1
  kind: StrimziPodSet
  current: >-
    [status.?readyPods, status.?currentPods].all(n, n.orValue(0) == status.pods)
  message: >-
    string(status.?readyPods.orValue(0)) + ' of ' + string(status.pods) + ' pods ready, ' +
    string(status.?currentPods.orValue(0)) + ' up to date'
