- name: running
  state: Available
  object:
    apiVersion: k8s.mariadb.com/v1alpha1
    kind: MariaDB
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True', reason: StatefulSetReady}]}
  related:
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a, generation: 1}, spec: {replicas: 1}, status: {observedGeneration: 1, replicas: 1, readyReplicas: 1, updatedReplicas: 1}}
- name: not scaled up yet
  state: NotYet
  object:
    apiVersion: k8s.mariadb.com/v1alpha1
    kind: MariaDB
    metadata: {name: a, generation: 2}
    spec: {replicas: 3}
    status: {conditions: [{type: Ready, status: 'True', reason: StatefulSetReady}]}
  related:
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a, generation: 1}, spec: {replicas: 1}, status: {observedGeneration: 1, replicas: 1, readyReplicas: 1, updatedReplicas: 1}}
- name: an update is pending
  state: NotYet
  object:
    apiVersion: k8s.mariadb.com/v1alpha1
    kind: MariaDB
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True', reason: PendingUpdate}]}
- name: updates are left to a person
  state: Available
  object:
    apiVersion: k8s.mariadb.com/v1alpha1
    kind: MariaDB
    metadata: {name: a, generation: 2}
    spec: {updateStrategy: {type: OnDelete}}
    status: {conditions: [{type: Ready, status: 'True', reason: PendingUpdate}]}
  related:
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a, generation: 1}, spec: {replicas: 1}, status: {observedGeneration: 1, replicas: 1, readyReplicas: 1, updatedReplicas: 0}}
- name: waiting for MaxScale
  state: NotYet
  object:
    apiVersion: k8s.mariadb.com/v1alpha1
    kind: MariaDB
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: Failed, message: 'MaxScale not found'}]}
- name: cannot be reconciled
  state: Failed
  object:
    apiVersion: k8s.mariadb.com/v1alpha1
    kind: MariaDB
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: Failed, message: 'Error reconciling Storage: too small'}]}
- name: cannot be initialized
  state: Failed
  object:
    apiVersion: k8s.mariadb.com/v1alpha1
    kind: MariaDB
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: InitError, message: 'volume in use'}]}
- name: suspended
  state: Suspended
  object: {apiVersion: k8s.mariadb.com/v1alpha1, kind: MariaDB, metadata: {name: a, generation: 2}, spec: {suspend: true}}
- name: cordoned
  state: Suspended
  object:
    apiVersion: k8s.mariadb.com/v1alpha1
    kind: MariaDB
    metadata: {name: a, generation: 2}
    spec: {maintenance: {enabled: true, cordon: true}}
- name: running
  state: Available
  object:
    apiVersion: k8s.mariadb.com/v1alpha1
    kind: MaxScale
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True', reason: MaxScaleReady}]}
- name: created
  state: Available
  object:
    apiVersion: k8s.mariadb.com/v1alpha1
    kind: Database
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True', reason: Created}]}
- name: waiting for the server
  state: NotYet
  object:
    apiVersion: k8s.mariadb.com/v1alpha1
    kind: User
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: Failed, message: 'Failed'}]}
- name: refused
  state: Failed
  object:
    apiVersion: k8s.mariadb.com/v1alpha1
    kind: Grant
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: Failed, message: 'Error creating a: bad privilege'}]}
- name: scheduled
  state: Available
  object:
    apiVersion: k8s.mariadb.com/v1alpha1
    kind: Backup
    metadata: {name: a, generation: 2}
    spec: {schedule: {cron: '0 3 * * *'}}
    status: {conditions: [{type: Complete, status: 'False', reason: CronJobScheduled}]}
- name: scheduled, but waiting for the server
  state: NotYet
  object:
    apiVersion: k8s.mariadb.com/v1alpha1
    kind: Backup
    metadata: {name: a, generation: 2}
    spec: {schedule: {cron: '0 3 * * *'}}
    status: {conditions: [{type: Complete, status: 'False', reason: Failed, message: 'MariaDB not ready'}]}
- name: running
  state: NotYet
  object:
    apiVersion: k8s.mariadb.com/v1alpha1
    kind: Backup
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Complete, status: 'False', reason: JobRunning}]}
- name: the job failed
  state: Failed
  object:
    apiVersion: k8s.mariadb.com/v1alpha1
    kind: Backup
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Complete, status: 'True', reason: JobFailed}]}
- name: suspended
  state: Suspended
  object: {apiVersion: k8s.mariadb.com/v1alpha1, kind: Backup, metadata: {name: a, generation: 2}, spec: {schedule: {suspend: true}}}
- name: done
  state: Available
  object:
    apiVersion: k8s.mariadb.com/v1alpha1
    kind: PhysicalBackup
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Complete, status: 'True', reason: JobComplete}]}
- name: done
  state: Available
  object:
    apiVersion: k8s.mariadb.com/v1alpha1
    kind: SqlJob
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Complete, status: 'True', reason: JobComplete}]}
- name: done
  state: Available
  object:
    apiVersion: k8s.mariadb.com/v1alpha1
    kind: Restore
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Complete, status: 'True', reason: JobComplete}]}
- name: no status
  state: Available
  object: {apiVersion: k8s.mariadb.com/v1alpha1, kind: PointInTimeRecovery, metadata: {name: a, generation: 2}}
