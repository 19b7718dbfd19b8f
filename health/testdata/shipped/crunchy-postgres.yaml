- name: an unnamed set and a proxy are ready
  state: Available
  object:
    apiVersion: postgres-operator.crunchydata.com/v1beta1
    kind: PostgresCluster
    metadata: {name: a, generation: 2}
    spec: {instances: [{}], proxy: {pgBouncer: {}}}
    status: {observedGeneration: 2, instances: [{name: '00', replicas: 1, readyReplicas: 1, updatedReplicas: 1}]}
  related:
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: a-pgbouncer, generation: 1}, spec: {replicas: 1}, status: {observedGeneration: 1, replicas: 1, readyReplicas: 1, updatedReplicas: 1}}
- name: the last manual backup failed
  state: Available
  object:
    apiVersion: postgres-operator.crunchydata.com/v1beta1
    kind: PostgresCluster
    metadata: {name: a, generation: 2}
    spec: {instances: [{name: db}]}
    status: {observedGeneration: 2, instances: [{name: db, replicas: 1, readyReplicas: 1, updatedReplicas: 1}], conditions: [{type: PGBackRestManualBackupSuccessful, status: 'False', reason: ManualBackupFailed}]}
- name: only the proxy is ready
  state: NotYet
  object:
    apiVersion: postgres-operator.crunchydata.com/v1beta1
    kind: PostgresCluster
    metadata: {name: a, generation: 2}
    spec: {instances: [{}], proxy: {pgBouncer: {}}}
    status: {observedGeneration: 2, instances: [{name: '00', replicas: 1, readyReplicas: 0, updatedReplicas: 1}], conditions: [{type: ProxyAvailable, status: 'True'}]}
- name: not updated
  state: NotYet
  object:
    apiVersion: postgres-operator.crunchydata.com/v1beta1
    kind: PostgresCluster
    metadata: {name: a, generation: 2}
    spec: {instances: [{}]}
    status: {observedGeneration: 2, instances: [{name: '00', replicas: 1, readyReplicas: 1, updatedReplicas: 0}]}
- name: the proxy is rolling
  state: NotYet
  object:
    apiVersion: postgres-operator.crunchydata.com/v1beta1
    kind: PostgresCluster
    metadata: {name: a, generation: 2}
    spec: {instances: [{}], proxy: {pgBouncer: {}}}
    status: {observedGeneration: 2, instances: [{name: '00', replicas: 1, readyReplicas: 1, updatedReplicas: 1}]}
  related:
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: a-pgbouncer, generation: 1}, spec: {replicas: 1}, status: {observedGeneration: 1, replicas: 1, readyReplicas: 1, updatedReplicas: 0}}
- name: the repository host is down
  state: NotYet
  object:
    apiVersion: postgres-operator.crunchydata.com/v1beta1
    kind: PostgresCluster
    metadata: {name: a, generation: 2}
    spec: {instances: [{}]}
    status: {observedGeneration: 2, instances: [{name: '00', replicas: 1, readyReplicas: 1, updatedReplicas: 1}], conditions: [{type: PGBackRestRepoHostReady, status: 'False', message: 'no host'}]}
- name: about to restore
  state: NotYet
  object:
    apiVersion: postgres-operator.crunchydata.com/v1beta1
    kind: PostgresCluster
    metadata: {name: a, generation: 2}
    spec: {instances: [{}]}
    status: {observedGeneration: 2, instances: [{name: '00', replicas: 1, readyReplicas: 1, updatedReplicas: 1}], conditions: [{type: PGBackRestoreProgressing, status: 'True', message: 'preparing'}]}
- name: the first restore failed
  state: Failed
  object:
    apiVersion: postgres-operator.crunchydata.com/v1beta1
    kind: PostgresCluster
    metadata: {name: a, generation: 2}
    spec: {instances: [{}]}
    status: {conditions: [{type: PostgresDataInitialized, status: 'False', reason: PGBackRestRestoreFailed, message: 'no backup', observedGeneration: 2}]}
- name: a later restore failed
  state: Failed
  object:
    apiVersion: postgres-operator.crunchydata.com/v1beta1
    kind: PostgresCluster
    metadata: {name: a, generation: 2}
    spec: {instances: [{}]}
    status: {observedGeneration: 1, conditions: [{type: PostgresDataInitialized, status: 'False', reason: PGBackRestRestoreFailed, message: 'no backup', observedGeneration: 2}]}
- name: shut down
  state: Suspended
  object: {apiVersion: postgres-operator.crunchydata.com/v1beta1, kind: PostgresCluster, metadata: {name: a, generation: 2}, spec: {shutdown: true}}
- name: held until the removal of backups is allowed
  state: Suspended
  object:
    apiVersion: postgres-operator.crunchydata.com/v1beta1
    kind: PostgresCluster
    metadata: {name: a, generation: 2}
    spec: {instances: [{}]}
    status: {conditions: [{type: Progressing, status: 'False', reason: Paused, observedGeneration: 2}]}
- name: upgraded
  state: Available
  object:
    apiVersion: postgres-operator.crunchydata.com/v1beta1
    kind: PGUpgrade
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Progressing, status: 'False', reason: PGUpgradeCompleted}, {type: Succeeded, status: 'True', reason: PGUpgradeSucceeded}]}
- name: nothing to do
  state: Available
  object:
    apiVersion: postgres-operator.crunchydata.com/v1beta1
    kind: PGUpgrade
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Progressing, status: 'False', reason: PGUpgradeResolved}]}
- name: waiting for the shutdown
  state: NotYet
  object:
    apiVersion: postgres-operator.crunchydata.com/v1beta1
    kind: PGUpgrade
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Progressing, status: 'False', reason: PGClusterNotShutdown}]}
- name: the job failed
  state: Failed
  object:
    apiVersion: postgres-operator.crunchydata.com/v1beta1
    kind: PGUpgrade
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Succeeded, status: 'False', reason: PGUpgradeFailed}]}
- name: ready
  state: Available
  object:
    apiVersion: postgres-operator.crunchydata.com/v1beta1
    kind: PGAdmin
    metadata: {name: a, generation: 2, uid: u}
    status: {observedGeneration: 2}
  related:
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: pgadmin-u, generation: 1}, spec: {replicas: 1}, status: {observedGeneration: 1, replicas: 1, readyReplicas: 1, updatedReplicas: 1}}
- name: starting
  state: NotYet
  object:
    apiVersion: postgres-operator.crunchydata.com/v1beta1
    kind: PGAdmin
    metadata: {name: a, generation: 2, uid: u}
    status: {observedGeneration: 2}
  related:
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: pgadmin-u, generation: 1}, spec: {replicas: 1}, status: {observedGeneration: 1, replicas: 1, readyReplicas: 0, updatedReplicas: 1}}
- name: ready
  state: Available
  object:
    apiVersion: postgres-operator.crunchydata.com/v1beta1
    kind: CrunchyBridgeCluster
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}]}
- name: upgrading
  state: NotYet
  object:
    apiVersion: postgres-operator.crunchydata.com/v1beta1
    kind: CrunchyBridgeCluster
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}, {type: Upgrading, status: 'True'}]}
- name: name taken
  state: Failed
  object:
    apiVersion: postgres-operator.crunchydata.com/v1beta1
    kind: CrunchyBridgeCluster
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: DuplicateClusterName}]}
