# Source: CrunchyData/postgres-operator, pkg/apis, internal/controller and internal/bridge.

# No condition says that it is ready, so each instance set is counted. One without a name goes by its position.
# A failed restore ends the reconcile before observedGeneration is written.
- apiVersion: postgres-operator.crunchydata.com/v1beta1
  kind: PostgresCluster
  owned: true
  related: >-
    self.?spec.?proxy.?pgBouncer.hasValue() ?
    {'proxy': {'apiVersion': 'apps/v1', 'kind': 'Deployment', 'name': metadata.name + '-pgbouncer'}} : {}
  suspended: >-
    self.?spec.?paused.orValue(false) || self.?spec.?shutdown.orValue(false) ||
    self.?status.?conditions.orValue([]).exists(c, c.type == 'Progressing' && c.?reason.orValue('') == 'Paused' &&
    c.?observedGeneration == metadata.?generation)
  failed: &notRestored >-
    status.?conditions.orValue([]).exists(c, c.?reason.orValue('') == 'PGBackRestRestoreFailed' &&
    c.?observedGeneration == metadata.?generation)
  failedWhileStale: *notRestored
  current: >-
    lists.range(size(spec.instances)).all(i, cel.bind(wanted, spec.instances[i], status.instances.exists(s,
    s.name == (wanted.?name.orValue('') != '' ? wanted.name : (i < 10 ? '0' : '') + string(i)) &&
    [s.?replicas, s.?readyReplicas, s.?updatedReplicas].all(n, n.orValue(0) == wanted.?replicas.orValue(1))))) &&
    !status.?conditions.orValue([]).exists(c, c.type in ['PGBackRestRepoHostReady', 'ProxyAvailable'] && c.status != 'True' ||
    c.type == 'PGBackRestoreProgressing' && c.status == 'True') &&
    related.all(k, cel.bind(w, related[k], has(w.status) && w.status.?observedGeneration.orValue(0) >= w.metadata.generation &&
    [w.status.?replicas, w.status.?readyReplicas, w.status.?updatedReplicas].all(n, n.orValue(0) == w.spec.replicas)))
  message: >-
    (status.?instances.orValue([]).map(s, 'instance set ' + s.name + ' has ' + string(s.?readyReplicas.orValue(0)) + ' ready and ' +
    string(s.?updatedReplicas.orValue(0)) + ' updated') +
    related.map(k, 'the proxy has ' + string(related[k].?status.?readyReplicas.orValue(0)) + ' ready') +
    status.?conditions.orValue([]).filter(c, (c.status == 'True') == c.type.endsWith('Progressing')).map(c, c.message)).join('; ')

# PGUpgradeResolved means that the cluster already has the version.
- apiVersion: postgres-operator.crunchydata.com/v1beta1
  kind: PGUpgrade
  failed: status.conditions.exists(c, c.reason in ['PGUpgradeFailed', 'PGUpgradeInvalid', 'PGUpgradeInvalidForCluster'])
  current: status.conditions.exists(c, c.type == 'Succeeded' && c.status == 'True' || c.type == 'Progressing' && c.reason == 'PGUpgradeResolved')
  message: status.conditions.map(c, c.?message.orValue(c.reason)).join('; ')

# The status says nothing of the pod.
- apiVersion: postgres-operator.crunchydata.com/v1beta1
  kind: PGAdmin
  owned: true
  related: >-
    {'server': {'apiVersion': 'apps/v1', 'kind': 'StatefulSet', 'name': 'pgadmin-' + metadata.?uid.orValue('')}}
  current: >-
    has(status.observedGeneration) &&
    related.all(k, cel.bind(w, related[k], has(w.status) && w.status.?observedGeneration.orValue(0) >= w.metadata.generation &&
    [w.status.?readyReplicas, w.status.?updatedReplicas].all(n, n.orValue(0) >= w.spec.replicas)))
  message: "'its StatefulSet is not ready'"

- apiVersion: postgres-operator.crunchydata.com/v1beta1
  kind: CrunchyBridgeCluster
  failed: status.conditions.exists(c, c.?reason.orValue('') in ['ClusterInvalid', 'DuplicateClusterName', 'SecretInvalid', 'UpgradeError'])
  current: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'Upgrading' && c.status == 'True')
