# Source: rabbitmq/cluster-operator, internal/status and the cluster's controller.

# The conditions have names of their own, and NoWarnings=False is only advice. A label pauses the operator.
- apiVersion: rabbitmq.com/v1beta1
  kind: RabbitmqCluster
  suspended: >-
    metadata.?labels[?'rabbitmq.com/pauseReconciliation'].orValue('') == 'true'
  failed: >-
    status.conditions.exists(c, c.type == 'ReconcileSuccess' && c.status == 'False' &&
    c.?reason.orValue('') == 'InvalidConfiguration')
  current: >-
    ['AllReplicasReady', 'ClusterAvailable', 'ReconcileSuccess'].all(t,
    status.conditions.exists(c, c.type == t && c.status == 'True'))
