# Source: vmware-tanzu/velero, pkg/apis/velero/v1.
# No kind has a status subresource, so one without a status would otherwise pass for data.

# Only Completed is success. Every phase that names a failure, even a partial one, ends in one.
- apiVersion: velero.io/v1
  kind: Backup
  failed: &failed status.phase.contains('Failed')
  current: &completed status.phase == 'Completed'
  message: &why >-
    (['phase is ' + status.phase] + status.?validationErrors.orValue([]) + [?status.?failureReason, ?status.?message]).join(': ')
- {apiVersion: velero.io/v1, kind: Restore, failed: *failed, current: *completed, message: *why}

- apiVersion: velero.io/v1
  kind: Schedule
  suspended: self.?spec.?paused.orValue(false)
  failed: *failed
  current: status.phase == 'Enabled'
  message: *why

# An unavailable location is validated again and again.
- {apiVersion: velero.io/v1, kind: BackupStorageLocation, current: status.phase == 'Available', message: *why}

# No controller writes its phase.
- {apiVersion: velero.io/v1, kind: VolumeSnapshotLocation, current: 'true'}
