- name: ready after an error
  state: Available
  object:
    apiVersion: pxc.percona.com/v1
    kind: PerconaXtraDBCluster
    metadata: {name: a, generation: 2}
    status: {state: ready, conditions: [{type: error, status: 'True', reason: ErrorReconcile}, {type: ready, status: 'True'}]}
- name: starting
  state: NotYet
  object: {apiVersion: pxc.percona.com/v1, kind: PerconaXtraDBCluster, metadata: {name: a, generation: 2}, status: {state: initializing, ready: 1}}
- name: the new spec is refused
  state: Failed
  object:
    apiVersion: pxc.percona.com/v1
    kind: PerconaXtraDBCluster
    metadata: {name: a, generation: 2}
    status: {state: error, observedGeneration: 1, message: ['Error: size is unsafe']}
- name: paused
  state: Suspended
  object:
    apiVersion: pxc.percona.com/v1
    kind: PerconaXtraDBCluster
    metadata: {name: a, generation: 2}
    spec: {pause: true}
    status: {state: paused}
- name: done
  state: Available
  object: {apiVersion: pxc.percona.com/v1, kind: PerconaXtraDBClusterBackup, metadata: {name: a, generation: 2}, status: {state: Succeeded}}
- name: running
  state: NotYet
  object: {apiVersion: pxc.percona.com/v1, kind: PerconaXtraDBClusterBackup, metadata: {name: a, generation: 2}, status: {state: Running}}
- name: held by the operator
  state: NotYet
  object: {apiVersion: pxc.percona.com/v1, kind: PerconaXtraDBClusterBackup, metadata: {name: a, generation: 2}, status: {state: Suspended}}
- name: failed
  state: Failed
  final: true
  object:
    apiVersion: pxc.percona.com/v1
    kind: PerconaXtraDBClusterBackup
    metadata: {name: a, generation: 2}
    status: {state: Failed, error: no bucket}
- name: done
  state: Available
  object: {apiVersion: pxc.percona.com/v1, kind: PerconaXtraDBClusterRestore, metadata: {name: a, generation: 2}, status: {state: Succeeded}}
- name: ready
  state: Available
  object: {apiVersion: psmdb.percona.com/v1, kind: PerconaServerMongoDB, metadata: {name: a, generation: 2}, status: {state: ready}}
- name: an update has not begun
  state: NotYet
  object:
    apiVersion: psmdb.percona.com/v1
    kind: PerconaServerMongoDB
    metadata: {name: a, generation: 2}
    status: {state: ready, conditions: [{type: pendingSmartUpdate, status: 'True'}]}
- name: error
  state: Failed
  object:
    apiVersion: psmdb.percona.com/v1
    kind: PerconaServerMongoDB
    metadata: {name: a, generation: 2}
    status: {state: error, message: 'Error: no secret'}
- name: done
  state: Available
  object: {apiVersion: psmdb.percona.com/v1, kind: PerconaServerMongoDBBackup, metadata: {name: a, generation: 2}, status: {state: ready}}
- name: failed
  state: Failed
  final: true
  object: {apiVersion: psmdb.percona.com/v1, kind: PerconaServerMongoDBBackup, metadata: {name: a, generation: 2}, status: {state: error}}
- name: done
  state: Available
  object: {apiVersion: psmdb.percona.com/v1, kind: PerconaServerMongoDBRestore, metadata: {name: a, generation: 2}, status: {state: ready}}
- name: rejected
  state: Failed
  object: {apiVersion: psmdb.percona.com/v1, kind: PerconaServerMongoDBRestore, metadata: {name: a, generation: 2}, status: {state: rejected}}
- name: replicating
  state: Available
  object: {apiVersion: psmdb.percona.com/v1, kind: PerconaServerMongoDBClusterSync, metadata: {name: a, generation: 2}, status: {state: running}}
- name: not finalized yet
  state: NotYet
  object:
    apiVersion: psmdb.percona.com/v1
    kind: PerconaServerMongoDBClusterSync
    metadata: {name: a, generation: 2}
    spec: {mode: finalized}
    status: {state: running}
- name: failed
  state: Failed
  object: {apiVersion: psmdb.percona.com/v1, kind: PerconaServerMongoDBClusterSync, metadata: {name: a, generation: 2}, status: {state: failed}}
- name: paused
  state: Suspended
  object: {apiVersion: psmdb.percona.com/v1, kind: PerconaServerMongoDBClusterSync, metadata: {name: a, generation: 2}, spec: {mode: paused}}
- name: ready
  state: Available
  object:
    apiVersion: pgv2.percona.com/v2
    kind: PerconaPGCluster
    metadata: {name: a, generation: 2}
    spec: {instances: [{replicas: 2}, {}], proxy: {pgBouncer: {replicas: 1}}}
    status: {state: ready, postgres: {ready: 3}, pgbouncer: {ready: 1}}
- name: an instance does not exist yet
  state: NotYet
  object:
    apiVersion: pgv2.percona.com/v2
    kind: PerconaPGCluster
    metadata: {name: a, generation: 2}
    spec: {instances: [{replicas: 2}, {}], proxy: {pgBouncer: {replicas: 1}}}
    status: {state: ready, postgres: {ready: 2}, pgbouncer: {ready: 1}}
- name: no proxy yet
  state: NotYet
  object:
    apiVersion: pgv2.percona.com/v2
    kind: PerconaPGCluster
    metadata: {name: a, generation: 2}
    spec: {instances: [{replicas: 2}, {}], proxy: {pgBouncer: {replicas: 1}}}
    status: {state: ready, postgres: {ready: 3}, pgbouncer: {ready: 0}}
- name: a logical replica is starting
  state: NotYet
  object:
    apiVersion: pgv2.percona.com/v2
    kind: PerconaPGCluster
    metadata: {name: a, generation: 2}
    status: {state: ready, logicalReplicas: [{state: bootstrapping}]}
- name: a logical replica is broken
  state: Failed
  object:
    apiVersion: pgv2.percona.com/v2
    kind: PerconaPGCluster
    metadata: {name: a, generation: 2}
    status: {state: ready, logicalReplicas: [{state: broken}]}
- name: unmanaged
  state: Suspended
  object: {apiVersion: pgv2.percona.com/v2, kind: PerconaPGCluster, metadata: {name: a, generation: 2}, spec: {unmanaged: true}}
- name: done
  state: Available
  object: {apiVersion: pgv2.percona.com/v2, kind: PerconaPGBackup, metadata: {name: a, generation: 2}, status: {state: Succeeded}}
- name: done
  state: Available
  object: {apiVersion: pgv2.percona.com/v2, kind: PerconaPGRestore, metadata: {name: a, generation: 2}, status: {state: Succeeded}}
- name: upgraded
  state: Available
  object:
    apiVersion: pgv2.percona.com/v2
    kind: PerconaPGUpgrade
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Progressing, status: 'False', reason: PGUpgradeCompleted}, {type: Succeeded, status: 'True', reason: PGUpgradeSucceeded}]}
- name: nothing to do
  state: Available
  object:
    apiVersion: pgv2.percona.com/v2
    kind: PerconaPGUpgrade
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Progressing, status: 'False', reason: PGUpgradeResolved}]}
- name: waiting for the shutdown
  state: NotYet
  object:
    apiVersion: pgv2.percona.com/v2
    kind: PerconaPGUpgrade
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Progressing, status: 'False', reason: PGClusterNotShutdown}]}
- name: the job failed
  state: Failed
  object:
    apiVersion: pgv2.percona.com/v2
    kind: PerconaPGUpgrade
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Succeeded, status: 'False', reason: PGUpgradeFailed}]}
