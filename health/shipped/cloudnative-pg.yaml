# Source: cloudnative-pg/cloudnative-pg, api/v1 and pkg/utils/labels_annotations.go.

# Phases are sentences, and Ready only mirrors the healthy one. The conditions on backups do not bear on serving.
- apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  suspended: >-
    metadata.?annotations[?'cnpg.io/hibernation'].orValue('') == 'on' ||
    metadata.?annotations[?'cnpg.io/reconciliationLoop'].orValue('') == 'disabled' ||
    self.?status.?phase.orValue('') == 'Waiting for user action'
  failed: >-
    status.phase in ['Invalid cluster definition', 'Cluster has incomplete or invalid image catalog'] ||
    status.phase.startsWith('Cluster is unrecoverable') || status.phase.endsWith('missing architecture binary')
  current: >-
    status.phase == 'Cluster in healthy state' && status.?readyInstances.orValue(0) >= spec.?instances.orValue(1)
  message: >-
    status.phase + (has(status.phaseReason) ? ': ' + status.phaseReason : '') +
    ' (' + string(status.?readyInstances.orValue(0)) + ' of ' + string(spec.?instances.orValue(1)) + ' instances ready)'

# "running" means unfinished.
- apiVersion: postgresql.cnpg.io/v1
  kind: Backup
  failed: status.phase in ['failed', 'walArchivingFailing', 'invalid backup definition']
  current: status.phase == 'completed'
  message: >-
    'phase is ' + status.phase + (has(status.error) ? ': ' + status.error : '')

# The status holds only times, and an error if the spec is rejected.
- apiVersion: postgresql.cnpg.io/v1
  kind: ScheduledBackup
  suspended: self.?spec.?suspend.orValue(false)
  failed: self.?status.?error.orValue('') != ''
  current: 'true'
  message: self.?status.?error.orValue('the schedule is suspended')

# "inactive" waits for the cluster. Older operators write no phase, only the number of pods that they asked for.
- apiVersion: postgresql.cnpg.io/v1
  kind: Pooler
  suspended: self.?spec.?pgbouncer.?paused.orValue(false)
  failed: status.?phase.orValue('') == 'failed' || status.?error.orValue('') != ''
  current: >-
    has(status.phase) ? status.phase == 'active' : status.?instances.orValue(0) >= spec.?instances.orValue(1)

# The outcome is the flag "applied", which is unset while it is unknown.
- apiVersion: postgresql.cnpg.io/v1
  kind: Database
  failed: &refused '!status.?applied.orValue(true)'
  current: &applied status.?applied.orValue(false)
  message: &why status.?message.orValue('not applied yet')
- {apiVersion: postgresql.cnpg.io/v1, kind: DatabaseRole, failed: *refused, current: *applied, message: *why}
- {apiVersion: postgresql.cnpg.io/v1, kind: Publication, failed: *refused, current: *applied, message: *why}
- {apiVersion: postgresql.cnpg.io/v1, kind: Subscription, failed: *refused, current: *applied, message: *why}

# Catalogs have no status.
- {apiVersion: postgresql.cnpg.io/v1, kind: ImageCatalog, current: 'true'}
- {apiVersion: postgresql.cnpg.io/v1, kind: ClusterImageCatalog, current: 'true'}
