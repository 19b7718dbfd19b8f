# Source: percona/percona-xtradb-cluster-operator and percona/percona-server-mongodb-operator, pkg/apis and pkg/controller;
# percona/percona-postgresql-operator, pkg/apis/pgv2.percona.com and percona/controller.

# The conditions are a log, so only the state counts. An error does not advance observedGeneration.
- apiVersion: pxc.percona.com/v1
  kind: PerconaXtraDBCluster
  suspended: &paused self.?spec.?pause.orValue(false)
  failed: &error status.state == 'error'
  failedWhileStale: *error
  current: &ready status.state == 'ready'
  message: >-
    'state is ' + status.state + ', ready pods: ' + string(status.?ready.orValue(0)) + status.?message.orValue([]).map(m, '; ' + m).join()

# It stays ready while a smart update waits to begin.
- apiVersion: psmdb.percona.com/v1
  kind: PerconaServerMongoDB
  suspended: *paused
  failed: *error
  failedWhileStale: *error
  current: >-
    status.state == 'ready' && !status.?conditions.orValue([]).exists(c, c.type == 'pendingSmartUpdate' && c.status == 'True')
  message: >-
    status.state == 'ready' ? 'a smart update is pending' :
    'state is ' + status.state + ', ready pods: ' + string(status.?ready.orValue(0)) + (has(status.message) ? '; ' + status.message : '')

# "ready" covers the pods that exist, not those that the spec asks for. CEL has no sum, so the sets are added up as lists.
- apiVersion: pgv2.percona.com/v2
  kind: PerconaPGCluster
  suspended: self.?spec.?pause.orValue(false) || self.?spec.?unmanaged.orValue(false)
  failed: status.?logicalReplicas.orValue([]).exists(r, r.?state.orValue('') == 'broken')
  current: >-
    status.state == 'ready' &&
    status.?postgres.?ready.orValue(0) >= size(self.?spec.?instances.orValue([]).map(s, lists.range(s.?replicas.orValue(1))).flatten()) &&
    status.?pgbouncer.?ready.orValue(0) >= self.?spec.?proxy.?pgBouncer.?replicas.orValue(0) &&
    !status.?logicalReplicas.orValue([]).exists(r, r.?state.orValue('') == 'bootstrapping')
  message: >-
    'state is ' + status.state + ', ready instances: ' + string(status.?postgres.?ready.orValue(0)) +
    ', ready proxies: ' + string(status.?pgbouncer.?ready.orValue(0)) +
    status.?logicalReplicas.orValue([]).map(r, ', a logical replica is ' + r.?state.orValue('new')).join()

# A backup or a restore is never tried again. The operator suspends a backup while the cluster is unready, and resumes it.
- apiVersion: pxc.percona.com/v1
  kind: PerconaXtraDBClusterBackup
  final: &gaveUp status.state in ['Failed', 'error']
  current: &succeeded status.state == 'Succeeded'
  message: &why >-
    'state is ' + status.state + [?status.?error, ?status.?comments].map(m, ': ' + m).join()
- {apiVersion: pxc.percona.com/v1, kind: PerconaXtraDBClusterRestore, final: *gaveUp, current: *succeeded, message: *why}
- {apiVersion: pgv2.percona.com/v2, kind: PerconaPGBackup, final: *gaveUp, current: *succeeded, message: *why}
- {apiVersion: pgv2.percona.com/v2, kind: PerconaPGRestore, final: *gaveUp, current: *succeeded, message: *why}
- {apiVersion: psmdb.percona.com/v1, kind: PerconaServerMongoDBBackup, final: *gaveUp, failed: &rejected "status.state == 'rejected'", current: *ready, message: *why}
- {apiVersion: psmdb.percona.com/v1, kind: PerconaServerMongoDBRestore, final: *gaveUp, failed: *rejected, current: *ready, message: *why}

# The mode names the state to reach.
- apiVersion: psmdb.percona.com/v1
  kind: PerconaServerMongoDBClusterSync
  suspended: self.?spec.?mode.orValue('') == 'paused'
  failed: status.state == 'failed'
  current: status.state == self.?spec.?mode.orValue('running')
  message: *why

# PGUpgradeResolved means that the cluster already has the version. The conditions carry another object's generation.
- apiVersion: pgv2.percona.com/v2
  kind: PerconaPGUpgrade
  failed: status.conditions.exists(c, c.reason in ['PGUpgradeFailed', 'PGUpgradeInvalid', 'PGUpgradeInvalidForCluster'])
  current: status.conditions.exists(c, c.reason in ['PGUpgradeSucceeded', 'PGUpgradeResolved'])
  message: status.conditions.map(c, c.?message.orValue(c.reason)).join('; ')
