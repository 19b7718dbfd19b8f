# Source: strimzi/strimzi-kafka-operator, api/, StatusUtils.java, cluster-operator/, topic-operator/ and user-operator/.

# A failure is NotReady=True, with a Java exception's name as the reason. A slow start passes through Creating and timeouts.
# A Secret, ConfigMap or node pool that is not there yet is "invalid" too, until the next reconcile two minutes later.
- apiVersion: kafka.strimzi.io/v1
  suspended: &paused >-
    metadata.?annotations[?'strimzi.io/pause-reconciliation'].orValue('') == 'true'
  failed: >-
    status.conditions.exists(c, c.type == 'NotReady' && c.status == 'True' &&
    c.?reason.orValue('').matches('^(Invalid|UnsupportedKafkaVersion|KafkaUpgrade)') && !c.?message.orValue('').matches(
    '(Secret|secrets|ConfigMap|KafkaNodePools) .*(not exist|n.t exist|not found|not contain|is missing)|missing in Secret|^No KafkaNodePools'))
  current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')

# Ready does not cover the tasks of its connectors. With autoRestart, the operator restarts what has failed.
- apiVersion: kafka.strimzi.io/v1
  kind: KafkaMirrorMaker2
  suspended: *paused
  failed: >-
    status.conditions.exists(c, c.type == 'NotReady' && c.status == 'True' && c.?reason.orValue('').matches('^(Invalid|UnsupportedKafkaVersion)') &&
    !c.?message.orValue('').matches('(Secret|ConfigMap) .*(not exist|not found|not contain)|missing in Secret')) ||
    status.?connectors.orValue([]).exists(c, ([c.?connector.orValue({})] + c.?tasks.orValue([])).exists(t, t.?state.orValue('') == 'FAILED')) &&
    !self.?spec.?mirrors.orValue([]).exists(m, ['sourceConnector', 'checkpointConnector', 'heartbeatConnector'].exists(k,
    m[?k].?autoRestart.?enabled.orValue(m[?k].?autoRestart.hasValue())))
  current: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') && status.?connectors.orValue([]).all(c,
    ([c.connector] + c.?tasks.orValue([])).all(t, t.state in ['RUNNING', 'PAUSED', 'STOPPED']))
  message: >-
    status.connectors.map(c, ([c.connector] + c.?tasks.orValue([])).filter(t, t.state != 'RUNNING').map(t,
    c.name + ' or a task of it is ' + t.state)).flatten()[0]

# The topic operator writes Ready=False instead. KafkaError may only mean that the brokers are not up yet.
# A topic is Ready while its replication factor is being changed.
- apiVersion: kafka.strimzi.io/v1
  kind: KafkaTopic
  suspended: *paused
  failed: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'False' &&
    (c.?reason.orValue('') in ['NotSupported', 'ResourceConflict'] || c.?message.orValue('').matches('Invalid(Configuration|Topic)Exception')))
  current: >-
    status.conditions.exists(c, c.type in ['Ready', 'Unmanaged'] && c.status == 'True') && !has(status.replicasChange)
  message: "'a change of its replication factor is ' + status.replicasChange.state"

# Kafka Connect's own report is in connectorStatus. A failed connector or task stays failed unless autoRestart is on.
- apiVersion: kafka.strimzi.io/v1
  kind: KafkaConnector
  suspended: >-
    metadata.?annotations[?'strimzi.io/pause-reconciliation'].orValue('') == 'true' ||
    self.?spec.?state.orValue(self.?spec.?pause.orValue(false) ? 'paused' : 'running') in ['paused', 'stopped']
  failed: >-
    status.conditions.exists(c, c.type == 'NotReady' && c.?reason.orValue('') == 'InvalidResourceException') ||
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
    self.?status.?observedGeneration.orValue(metadata.?generation.orValue(0)) >= metadata.?generation.orValue(0) &&
    metadata.?annotations[?'strimzi.io/rebalance'].orValue('') != 'refresh' &&
    self.?status.?conditions.orValue([]).exists(c, c.status == 'True' && (c.type == 'Stopped' || c.type == 'ProposalReady' &&
    metadata.?annotations[?'strimzi.io/rebalance-auto-approval'].orValue('') != 'true' &&
    metadata.?annotations[?'strimzi.io/rebalance'].orValue('') != 'approve'))
  inProgress: metadata.?annotations[?'strimzi.io/rebalance'].orValue('') == 'refresh'
  message: "metadata.annotations['strimzi.io/rebalance'] == 'refresh' ? 'it is about to be refreshed' : ''"
  failed: >-
    self.?status.?conditions.orValue([]).exists(c, c.type == 'NotReady' && c.status == 'True')
  current: >-
    metadata.?annotations[?'strimzi.io/rebalance-template'].orValue('') == 'true' ||
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')

# A pool reports only the node IDs that it was given. Its StrimziPodSet tells whether those nodes are ready.
- apiVersion: kafka.strimzi.io/v1
  kind: KafkaNodePool
  related: >-
    !metadata.?labels[?'strimzi.io/cluster'].hasValue() ? {} : {'pods': {'apiVersion': apiVersion.replace('kafka.', 'core.'),
    'kind': 'StrimziPodSet', 'name': metadata.labels['strimzi.io/cluster'] + '-' + metadata.name}}
  current: >-
    size(status.?nodeIds.orValue([])) == spec.replicas && (!has(related.pods) || cel.bind(s, related.pods.status,
    s.observedGeneration >= related.pods.metadata.generation && [s.?readyPods, s.?currentPods].all(n, n.orValue(0) == spec.replicas)))
  message: >-
    string(size(status.?nodeIds.orValue([]))) + ' of ' + string(spec.replicas) + ' nodes assigned' + (!has(related.pods) ? '' :
    ', ' + string(related.pods.?status.?readyPods.orValue(0)) + ' ready, ' + string(related.pods.?status.?currentPods.orValue(0)) + ' up to date')

# It counts pods under names of its own.
- apiVersion: core.strimzi.io/v1
  kind: StrimziPodSet
  current: >-
    [status.?readyPods, status.?currentPods].all(n, n.orValue(0) == status.pods)
  message: >-
    string(status.?readyPods.orValue(0)) + ' of ' + string(status.pods) + ' pods ready, ' +
    string(status.?currentPods.orValue(0)) + ' up to date'
