- name: completed
  state: Available
  object: {apiVersion: velero.io/v1, kind: Backup, metadata: {name: a, generation: 2}, status: {phase: Completed}}
- name: completed
  state: Available
  object: {apiVersion: velero.io/v1, kind: Restore, metadata: {name: a, generation: 2}, status: {phase: Completed}}
- name: no status
  state: NotYet
  object: {apiVersion: velero.io/v1, kind: Backup, metadata: {name: a, generation: 2}}
- name: no status
  state: NotYet
  object: {apiVersion: velero.io/v1, kind: Restore, metadata: {name: a, generation: 2}}
- name: finalizing
  state: NotYet
  object: {apiVersion: velero.io/v1, kind: Backup, metadata: {name: a, generation: 2}, status: {phase: Finalizing}}
- name: finalizing
  state: NotYet
  object: {apiVersion: velero.io/v1, kind: Restore, metadata: {name: a, generation: 2}, status: {phase: Finalizing}}
- name: partly failed
  state: Failed
  final: true
  object: {apiVersion: velero.io/v1, kind: Backup, metadata: {name: a, generation: 2}, status: {phase: PartiallyFailed}}
- name: partly failed
  state: Failed
  final: true
  object: {apiVersion: velero.io/v1, kind: Restore, metadata: {name: a, generation: 2}, status: {phase: PartiallyFailed}}
- name: enabled
  state: Available
  object: {apiVersion: velero.io/v1, kind: Schedule, metadata: {name: a, generation: 2}, status: {phase: Enabled}}
- name: invalid
  state: Failed
  object:
    apiVersion: velero.io/v1
    kind: Schedule
    metadata: {name: a, generation: 2}
    status: {phase: FailedValidation, validationErrors: [invalid schedule]}
- name: paused
  state: Suspended
  object: {apiVersion: velero.io/v1, kind: Schedule, metadata: {name: a, generation: 2}, spec: {paused: true}}
- name: available
  state: Available
  object: {apiVersion: velero.io/v1, kind: BackupStorageLocation, metadata: {name: a, generation: 2}, status: {phase: Available}}
- name: unavailable
  state: NotYet
  object:
    apiVersion: velero.io/v1
    kind: BackupStorageLocation
    metadata: {name: a, generation: 2}
    status: {phase: Unavailable, message: no such bucket}
- name: no status
  state: Available
  object: {apiVersion: velero.io/v1, kind: VolumeSnapshotLocation, metadata: {name: a, generation: 2}}
- name: ready
  state: Available
  object: {apiVersion: velero.io/v1, kind: BackupRepository, metadata: {name: a, generation: 2}, status: {phase: Ready}}
- name: deleted
  state: Available
  object: {apiVersion: velero.io/v1, kind: DeleteBackupRequest, metadata: {name: a, generation: 2}, status: {phase: Processed}}
- name: not deleted
  state: Failed
  final: true
  object:
    apiVersion: velero.io/v1
    kind: DeleteBackupRequest
    metadata: {name: a, generation: 2}
    status: {phase: Processed, errors: [no such backup]}
- name: processed
  state: Available
  object: {apiVersion: velero.io/v1, kind: DownloadRequest, metadata: {name: a, generation: 2}, status: {phase: Processed}}
- name: processed
  state: Available
  object: {apiVersion: velero.io/v1, kind: ServerStatusRequest, metadata: {name: a, generation: 2}, status: {phase: Processed}}
