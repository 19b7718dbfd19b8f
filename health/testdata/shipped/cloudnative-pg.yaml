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
  object: {apiVersion: postgresql.cnpg.io/v1, kind: Pooler, metadata: {name: a, generation: 2}, spec: {}, status: {phase: active}}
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
