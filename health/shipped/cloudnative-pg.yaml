# Source: cloudnative-pg/cloudnative-pg, api/v1, internal/controller and internal/management/controller;
# cloudnative-pg/plugin-barman-cloud, config/crd.

# Phases are sentences, and Ready only mirrors the healthy one. The conditions on backups do not bear on serving.
# The status has no generation, but shows the chosen image. The primary is the last pod to get that.
- apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  related: >-
    self.?status.?currentPrimary.orValue('') == '' || !has(status.image) ? {} :
    {'primary': {'apiVersion': 'v1', 'kind': 'Pod', 'name': status.currentPrimary}}
  suspended: >-
    metadata.?annotations[?'cnpg.io/hibernation'].orValue('') == 'on' ||
    metadata.?annotations[?'cnpg.io/reconciliationLoop'].orValue('') == 'disabled' ||
    metadata.?annotations[?'cnpg.io/fencedInstances'].orValue('').contains('"') ||
    self.?status.?phase.orValue('') == 'Waiting for user action'
  failed: >-
    status.phase in ['Invalid cluster definition', 'Cluster has incomplete or invalid image catalog'] ||
    status.phase.startsWith('Cluster is unrecoverable') || status.phase.endsWith('missing architecture binary')
  current: >-
    status.phase == 'Cluster in healthy state' && status.?readyInstances.orValue(0) == spec.?instances.orValue(1) &&
    (has(spec.imageCatalogRef) ? status.?pgDataImageInfo.?majorVersion.orValue(spec.imageCatalogRef.major) == spec.imageCatalogRef.major :
    !has(spec.imageName) || status.?image.orValue(spec.imageName) == spec.imageName) &&
    (!has(related.primary) || related.primary.spec.containers.exists(c, c.image == status.image))
  message: >-
    (status.phase == 'Cluster in healthy state' ? 'the latest spec has not rolled out' : status.phase) +
    (has(status.phaseReason) ? ': ' + status.phaseReason : '') +
    ' (' + string(status.?readyInstances.orValue(0)) + ' of ' + string(spec.?instances.orValue(1)) + ' instances ready)'

# "running" means unfinished. The operator never returns to a failed backup.
- apiVersion: postgresql.cnpg.io/v1
  kind: Backup
  final: status.phase == 'failed'
  failed: status.phase in ['walArchivingFailing', 'invalid backup definition']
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

# "inactive" waits for the cluster, and "active" only means that an image is chosen. Older operators write no phase.
# status.instances counts pods that are not ready too, so the Deployment decides where it can be read.
- apiVersion: postgresql.cnpg.io/v1
  kind: Pooler
  related: >-
    {'deployment': {'apiVersion': 'apps/v1', 'kind': 'Deployment', 'name': metadata.name}}
  suspended: self.?spec.?pgbouncer.?paused.orValue(false)
  failed: status.?phase.orValue('') == 'failed' || status.?error.orValue('') != ''
  current: >-
    status.?phase.orValue('active') == 'active' && (has(related.deployment) ?
    cel.bind(d, related.deployment.status, d.observedGeneration >= related.deployment.metadata.generation &&
    [d.?replicas, d.?updatedReplicas, d.?readyReplicas].all(n, n.orValue(0) == spec.?instances.orValue(1))) :
    status.?instances.orValue(0) == spec.?instances.orValue(1))
  message: >-
    status.?error.orValue(status.?phaseReason.orValue(
    status.?phase.orValue('active') == 'active' ? 'its Deployment has not rolled out' : 'phase is ' + status.phase))

# The outcome is the flag "applied", which is unset while it is unknown. observedGeneration advances only on success.
- apiVersion: postgresql.cnpg.io/v1
  kind: Database
  failed: &refused '!status.?applied.orValue(true)'
  failedWhileStale: *refused
  current: &applied status.?applied.orValue(false)
  message: &why status.?message.orValue('not applied yet')
- {apiVersion: postgresql.cnpg.io/v1, kind: DatabaseRole, failed: *refused, failedWhileStale: *refused, current: *applied, message: *why}
- {apiVersion: postgresql.cnpg.io/v1, kind: Publication, failed: *refused, failedWhileStale: *refused, current: *applied, message: *why}
- {apiVersion: postgresql.cnpg.io/v1, kind: Subscription, failed: *refused, failedWhileStale: *refused, current: *applied, message: *why}

# Catalogs have no status, and that of the other two is a record which may stay empty.
- {apiVersion: postgresql.cnpg.io/v1, kind: ImageCatalog, current: 'true'}
- {apiVersion: postgresql.cnpg.io/v1, kind: ClusterImageCatalog, current: 'true'}
- {apiVersion: postgresql.cnpg.io/v1, kind: FailoverQuorum, current: 'true'}
- {apiVersion: barmancloud.cnpg.io/v1, kind: ObjectStore, current: 'true'}
