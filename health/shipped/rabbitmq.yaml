# Source: rabbitmq/cluster-operator, internal/status and internal/controller; rabbitmq/messaging-topology-operator,
# api/v1beta1/conditions.go and internal/controller.

# The conditions have names of their own, and NoWarnings=False is only advice. A label pauses the operator.
# observedGeneration advances only on success. A refusal stays until a corrected spec has rolled out, so it does not
# count while pods are starting.
- apiVersion: rabbitmq.com/v1beta1
  kind: RabbitmqCluster
  suspended: >-
    metadata.?labels[?'rabbitmq.com/pauseReconciliation'].orValue('') == 'true' || self.?spec.?replicas.orValue(1) == 0
  failed: &refused >-
    status.conditions.exists(c, c.type == 'ReconcileSuccess' && c.status == 'False' &&
    (c.?reason.orValue('') in ['InvalidConfiguration', 'UnsupportedOperation'] ||
    c.?message.orValue('').matches('(volumes|storage) is not supported|^TLS must be enabled'))) &&
    !status.conditions.exists(c, c.type == 'AllReplicasReady' && c.?reason.orValue('') == 'NotAllPodsReady')
  failedWhileStale: *refused
  current: >-
    ['AllReplicasReady', 'ClusterAvailable', 'ReconcileSuccess'].all(t,
    status.conditions.exists(c, c.type == t && c.status == 'True'))

# Queues, users and the other topology kinds give one reason for every error, also for a broker that is still starting.
# The message tells a refusal. The broker also answers 400 for a user or vhost that is not there yet.
- apiVersion: rabbitmq.com/v1beta1
  failed: &rejected >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'False' && cel.bind(text, c.?message.orValue(''),
    text.matches('not allowed to reference|cannot be scaled down|Error 400') && !text.matches('not.found|not exist')))
  failedWhileStale: *rejected
  current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
