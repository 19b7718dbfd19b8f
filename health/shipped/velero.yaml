# Source: vmware-tanzu/velero, pkg/apis/velero and pkg/controller.
# No kind has a status subresource, so one without a status would otherwise pass for data.

# These run once, and only Completed is success. Every phase that names a failure, even a partial one, ends in one.
- apiVersion: velero.io/v1
  kind: Backup
  final: &failed status.phase.contains('Failed')
  current: &completed status.phase == 'Completed'
  message: &why >-
    (['phase is ' + status.phase] + status.?validationErrors.orValue([]) + [?status.?failureReason, ?status.?message]).join(': ')
- {apiVersion: velero.io/v1, kind: Restore, final: *failed, current: *completed, message: *why}

# The phase has no generation, so a failure may be about the spec before this one.
- apiVersion: velero.io/v1
  kind: Schedule
  suspended: self.?spec.?paused.orValue(false)
  failed: *failed
  current: status.phase == 'Enabled'
  message: *why

# An unavailable location or repository is checked again and again.
- {apiVersion: velero.io/v1, kind: BackupStorageLocation, current: status.phase == 'Available', message: *why}
- {apiVersion: velero.io/v1, kind: BackupRepository, current: status.phase == 'Ready', message: *why}

# No controller writes its phase.
- {apiVersion: velero.io/v1, kind: VolumeSnapshotLocation, current: 'true'}

# A deletion is Processed also when it has failed.
- apiVersion: velero.io/v1
  kind: DeleteBackupRequest
  final: status.phase == 'Processed' && size(status.?errors.orValue([])) > 0
  current: &processed status.phase == 'Processed'
  message: (['phase is ' + status.phase] + status.?errors.orValue([])).join('; ')
- {apiVersion: velero.io/v1, kind: DownloadRequest, current: *processed, message: *why}
- {apiVersion: velero.io/v1, kind: ServerStatusRequest, current: *processed, message: *why}
