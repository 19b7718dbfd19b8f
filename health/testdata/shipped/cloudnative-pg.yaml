- name: healthy
  state: Available
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Cluster
    metadata: {name: a, generation: 2}
    spec: {instances: 3}
    status:
      phase: Cluster in healthy state
      readyInstances: 3
      conditions: [{type: Ready, status: 'True'}, {type: LastBackupSucceeded, status: 'False'}]
- name: just scaled up
  state: NotYet
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Cluster
    metadata: {name: a, generation: 2}
    spec: {instances: 3}
    status: {phase: Cluster in healthy state, readyInstances: 2}
- name: failing over
  state: NotYet
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Cluster
    metadata: {name: a, generation: 2}
    spec: {instances: 3}
    status: {phase: Failing over, readyInstances: 2}
- name: unrecoverable
  state: Failed
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Cluster
    metadata: {name: a, generation: 2}
    spec: {instances: 3}
    status: {phase: Cluster is unrecoverable and needs manual intervention}
- name: invalid
  state: Failed
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Cluster
    metadata: {name: a, generation: 2}
    spec: {instances: 3}
    status: {phase: Invalid cluster definition}
- name: hibernated
  state: Suspended
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Cluster
    metadata: {name: a, generation: 2, annotations: {cnpg.io/hibernation: 'on'}}
- name: a supervised switchover
  state: Suspended
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Cluster
    metadata: {name: a, generation: 2}
    spec: {instances: 3}
    status: {phase: Waiting for user action}
- name: completed
  state: Available
  object: {apiVersion: postgresql.cnpg.io/v1, kind: Backup, metadata: {name: a, generation: 2}, status: {phase: completed}}
- name: running
  state: NotYet
  object: {apiVersion: postgresql.cnpg.io/v1, kind: Backup, metadata: {name: a, generation: 2}, status: {phase: running}}
- name: failed
  state: Failed
  final: true
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Backup
    metadata: {name: a, generation: 2}
    status: {phase: failed, error: no such bucket}
- name: no status
  state: Available
  object: {apiVersion: postgresql.cnpg.io/v1, kind: ScheduledBackup, metadata: {name: a, generation: 2}}
- name: rejected
  state: Failed
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: ScheduledBackup
    metadata: {name: a, generation: 2}
    status: {error: invalid schedule}
- name: suspended
  state: Suspended
  object: {apiVersion: postgresql.cnpg.io/v1, kind: ScheduledBackup, metadata: {name: a, generation: 2}, spec: {suspend: true}}
- name: active
  state: Available
  object: {apiVersion: postgresql.cnpg.io/v1, kind: Pooler, metadata: {name: a}, spec: {}, status: {phase: active, instances: 1}}
- name: from an older operator
  state: Available
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Pooler
    metadata: {name: a, generation: 2}
    spec: {instances: 2}
    status: {instances: 2}
- name: inactive
  state: NotYet
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Pooler
    metadata: {name: a, generation: 2}
    spec: {}
    status: {phase: inactive}
- name: failed
  state: Failed
  object: {apiVersion: postgresql.cnpg.io/v1, kind: Pooler, metadata: {name: a, generation: 2}, spec: {}, status: {phase: failed}}
- name: paused
  state: Suspended
  object: {apiVersion: postgresql.cnpg.io/v1, kind: Pooler, metadata: {name: a, generation: 2}, spec: {pgbouncer: {paused: true}}}
- name: applied
  state: Available
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Database
    metadata: {name: a, generation: 2}
    status: {applied: true, observedGeneration: 2}
- name: applied
  state: Available
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: DatabaseRole
    metadata: {name: a, generation: 2}
    status: {applied: true, observedGeneration: 2}
- name: applied
  state: Available
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Publication
    metadata: {name: a, generation: 2}
    status: {applied: true, observedGeneration: 2}
- name: applied
  state: Available
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Subscription
    metadata: {name: a, generation: 2}
    status: {applied: true, observedGeneration: 2}
- name: unknown
  state: NotYet
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Database
    metadata: {name: a, generation: 2}
    status: {message: waiting for the primary}
- name: unknown
  state: NotYet
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: DatabaseRole
    metadata: {name: a, generation: 2}
    status: {message: waiting for the primary}
- name: unknown
  state: NotYet
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Publication
    metadata: {name: a, generation: 2}
    status: {message: waiting for the primary}
- name: unknown
  state: NotYet
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Subscription
    metadata: {name: a, generation: 2}
    status: {message: waiting for the primary}
- name: refused
  state: Failed
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Database
    metadata: {name: a, generation: 2}
    status: {applied: false, message: permission denied}
- name: refused
  state: Failed
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: DatabaseRole
    metadata: {name: a, generation: 2}
    status: {applied: false, message: permission denied}
- name: refused
  state: Failed
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Publication
    metadata: {name: a, generation: 2}
    status: {applied: false, message: permission denied}
- name: refused
  state: Failed
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Subscription
    metadata: {name: a, generation: 2}
    status: {applied: false, message: permission denied}
- name: no status
  state: Available
  object: {apiVersion: postgresql.cnpg.io/v1, kind: ImageCatalog, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: postgresql.cnpg.io/v1, kind: ClusterImageCatalog, metadata: {name: a, generation: 2}}
- name: an earlier image
  state: NotYet
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Cluster
    metadata: {name: a, generation: 2}
    spec: {imageName: 'pg:17.2'}
    status: {phase: Cluster in healthy state, readyInstances: 1, image: 'pg:17.1'}
- name: an earlier major version
  state: NotYet
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Cluster
    metadata: {name: a, generation: 2}
    spec: {imageCatalogRef: {major: 18}}
    status: {phase: Cluster in healthy state, readyInstances: 1, pgDataImageInfo: {majorVersion: 17}}
- name: the primary has the image
  state: Available
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Cluster
    metadata: {name: a, generation: 2}
    spec: {imageName: 'pg:17.2'}
    status: {phase: Cluster in healthy state, readyInstances: 1, image: 'pg:17.2', currentPrimary: a-1}
  related:
    - apiVersion: v1
      kind: Pod
      metadata: {name: a-1, generation: 3}
      spec: {containers: [{image: 'pg:17.2'}]}
- name: the primary has an earlier image
  state: NotYet
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Cluster
    metadata: {name: a, generation: 2}
    spec: {imageName: 'pg:17.2'}
    status: {phase: Cluster in healthy state, readyInstances: 1, image: 'pg:17.2', currentPrimary: a-1}
  related:
    - apiVersion: v1
      kind: Pod
      metadata: {name: a-1, generation: 3}
      spec: {containers: [{image: 'pg:17.1'}]}
- name: just scaled down
  state: NotYet
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Cluster
    metadata: {name: a, generation: 2}
    spec: {instances: 1}
    status: {phase: Cluster in healthy state, readyInstances: 3}
- name: fenced
  state: Suspended
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Cluster
    metadata: {name: a, generation: 2, annotations: {cnpg.io/fencedInstances: '["*"]'}}
- name: archiving fails
  state: Failed
  object: {apiVersion: postgresql.cnpg.io/v1, kind: Backup, metadata: {name: a, generation: 2}, status: {phase: walArchivingFailing}}
- name: its pods are ready
  state: Available
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Pooler
    metadata: {name: a, generation: 2}
    spec: {instances: 2}
    status: {phase: active, instances: 2}
  related:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, generation: 3}
      spec: {replicas: 2}
      status: {observedGeneration: 3, replicas: 2, updatedReplicas: 2, readyReplicas: 2}
- name: its pods are not ready
  state: NotYet
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Pooler
    metadata: {name: a, generation: 2}
    spec: {instances: 2}
    status: {phase: active, instances: 2}
  related:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, generation: 3}
      spec: {replicas: 2}
      status: {observedGeneration: 3, replicas: 2, updatedReplicas: 2, readyReplicas: 0}
- name: an update is refused
  state: Failed
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Database
    metadata: {name: a, generation: 2}
    status: {observedGeneration: 1, applied: false, message: no such role}
- name: applied for an earlier spec
  state: NotYet
  object:
    apiVersion: postgresql.cnpg.io/v1
    kind: Database
    metadata: {name: a, generation: 2}
    status: {observedGeneration: 1, applied: true}
- name: no status
  state: Available
  object: {apiVersion: postgresql.cnpg.io/v1, kind: FailoverQuorum, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: barmancloud.cnpg.io/v1, kind: ObjectStore, metadata: {name: a, generation: 2}}
