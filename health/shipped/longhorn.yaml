# Source: longhorn/longhorn-manager, k8s/pkg/apis/longhorn and controller.
# In v1beta1, conditions are a map.

# A volume that nothing uses is detached, and its robustness is unknown. A standby volume restores for ever.
- apiVersion: longhorn.io/v1beta2
  kind: Volume
  failed: status.?robustness.orValue('') == 'faulted'
  current: >-
    (status.state == 'attached' && status.robustness == 'healthy' ||
    status.state == 'detached' && self.?spec.?nodeID.orValue('') == '' &&
    !status.?conditions.orValue([]).map(c, type(c) == string ? status.conditions[c] : c)
    .exists(c, c.type.lowerAscii() == 'scheduled' && c.status == 'False')) &&
    (!status.?restoreRequired.orValue(false) || status.?isStandby.orValue(false)) &&
    !status.?expansionRequired.orValue(false) && status.?cloneStatus.?state.orValue('') in ['', 'completed']
  message: >-
    'state is ' + status.state + ', robustness is ' + status.robustness +
    (status.?restoreRequired.orValue(false) ? ', restoring' : '') + (status.?expansionRequired.orValue(false) ? ', expanding' : '') +
    (status.?cloneStatus.?state.orValue('') != '' ? ', the clone is ' + status.cloneStatus.state : '') +
    status.?conditions.orValue([]).map(c, type(c) == string ? status.conditions[c] : c)
    .filter(c, c.type.lowerAscii() == 'scheduled' && c.status == 'False').map(c, ', a replica cannot be scheduled').join()

# The other conditions are advice, or say that the node is cordoned.
- apiVersion: longhorn.io/v1beta2
  kind: Node
  current: >-
    ([status.conditions] + self.?spec.?disks.orValue({}).map(disk, status.diskStatus[disk].conditions)).all(all,
    all.map(c, type(c) == string ? all[c] : c).exists(c, c.type == 'Ready' && c.status == 'True'))
  message: "'the node or one of its disks is not ready'"

# Without a URL, backups are turned off and the target is never available.
- apiVersion: longhorn.io/v1beta2
  kind: BackupTarget
  failed: >-
    spec.?backupTargetURL.orValue('') != '' && status.conditions != null &&
    status.conditions.map(c, type(c) == string ? status.conditions[c] : c).exists(c, c.type == 'Unavailable' && c.status == 'True')
  current: spec.?backupTargetURL.orValue('') == '' || status.available
  message: >-
    status.conditions.map(c, (type(c) == string ? status.conditions[c] : c).message).join('; ')

# One good copy is enough to make the others from.
- apiVersion: longhorn.io/v1beta2
  kind: BackingImage
  failed: >-
    size(status.diskFileStatusMap) > 0 && status.diskFileStatusMap.all(disk, status.diskFileStatusMap[disk].state.startsWith('failed'))
  current: status.diskFileStatusMap.exists(disk, status.diskFileStatusMap[disk].state == 'ready')

# The error also says what a snapshot waits for.
- apiVersion: longhorn.io/v1beta2
  kind: Snapshot
  failed: status.?error.orValue('') != '' && !status.error.matches('delayed|Waiting for')
  current: status.readyToUse

# Older releases say "ready".
- apiVersion: longhorn.io/v1beta2
  kind: EngineImage
  failed: status.?incompatible.orValue(false) || status.state in ['incompatible', 'error']
  current: status.state in ['deployed', 'ready']

# A backup is never tried again.
- {apiVersion: longhorn.io/v1beta2, kind: Backup, final: &error "status.state == 'Error'", current: &completed "status.state == 'Completed'"}
- {apiVersion: longhorn.io/v1beta2, kind: SystemBackup, final: *error, current: "status.state == 'Ready'"}
- {apiVersion: longhorn.io/v1beta2, kind: BackupBackingImage, failed: *error, current: *completed}
- {apiVersion: longhorn.io/v1beta2, kind: SystemRestore, failed: *error, current: *completed}
- {apiVersion: longhorn.io/v1beta2, kind: SupportBundle, failed: *error, current: "status.state == 'ReadyForDownload'"}

# Some settings take effect only once every volume is detached. Before 1.7, a setting has no status.
- {apiVersion: longhorn.io/v1beta2, kind: Setting, current: 'self.?status.?applied.orValue(true)', message: "'it is not applied yet'"}

# Its status holds only an owner and a count.
- {apiVersion: longhorn.io/v1beta2, kind: RecurringJob, current: 'true'}
