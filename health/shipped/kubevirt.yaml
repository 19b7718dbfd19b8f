# Source: kubevirt/kubevirt, staging/src/kubevirt.io/api, pkg/virt-controller/watch, pkg/virt-operator and pkg/storage/snapshot;
# kubevirt/containerized-data-importer, pkg/controller.

# observedGeneration is the generation that the guest was started from, so it stays behind until a restart.
# A machine that runs once is Stopped whether it succeeded or not; its instance tells which.
- apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  related: >-
    self.?spec.?runStrategy.orValue('') != 'Once' ? {} :
    {'run': {'apiVersion': 'kubevirt.io/v1', 'kind': 'VirtualMachineInstance', 'name': metadata.name}}
  suspended: >-
    status.?printableStatus.orValue('') == 'Paused' || status.?printableStatus.orValue('') == 'Stopped' &&
    (self.?spec.?runStrategy.orValue('') in ['Halted', 'Manual'] || !self.?spec.?running.orValue(true))
  stale: status.?desiredGeneration.orValue(metadata.?generation.orValue(0)) < metadata.?generation.orValue(0)
  failed: >-
    status.?printableStatus.orValue('') in ['CrashLoopBackOff', 'ErrImagePull', 'ImagePullBackOff', 'DataVolumeError', 'ErrorPvcNotFound'] ||
    status.?conditions.orValue([]).exists(c, c.type in ['Failure', 'RestartRequired'] && c.status == 'True') ||
    related.?run.?status.?phase.orValue('') == 'Failed'
  current: >-
    status.?ready.orValue(false) && status.?printableStatus.orValue('Running') in ['Running', 'Migrating'] &&
    self.?spec.?runStrategy.orValue('') != 'Halted' && self.?spec.?running.orValue(true) ||
    related.?run.?status.?phase.orValue('') == 'Succeeded'
  message: >-
    ([status.printableStatus] + status.?conditions.orValue([]).filter(c, has(c.message) &&
    (c.type in ['Failure', 'RestartRequired'] && c.status == 'True' || c.type == 'PodScheduled' && c.status == 'False')).map(c,
    c.message)).join(': ')

# Other conditions, such as LiveMigratable, only describe the guest.
- apiVersion: kubevirt.io/v1
  kind: VirtualMachineInstance
  suspended: status.?conditions.orValue([]).exists(c, c.type == 'Paused' && c.status == 'True')
  final: &phaseFailed status.?phase.orValue('') == 'Failed'
  current: >-
    status.phase == 'Succeeded' || status.phase == 'Running' && status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')

# These run once, and cannot be changed. Running means that a migration is under way.
- {apiVersion: kubevirt.io/v1, kind: VirtualMachineInstanceMigration, final: *phaseFailed, current: &succeeded "status.phase == 'Succeeded'"}
- {apiVersion: clone.kubevirt.io/v1beta1, kind: VirtualMachineClone, final: *phaseFailed, current: *succeeded}
- apiVersion: snapshot.kubevirt.io/v1beta1
  final: >-
    status.?phase.orValue('') == 'Failed' || status.?conditions.orValue([]).exists(c, c.type == 'Failure' && c.status == 'True')
  current: status.?readyToUse.or(status.?complete).orValue(false)

# Counts of zero are left out, and halted machines are never ready.
- apiVersion: kubevirt.io/v1
  kind: VirtualMachineInstanceReplicaSet
  suspended: &paused self.?spec.?paused.orValue(false)
  failed: &replicaFailure status.?conditions.orValue([]).exists(c, c.type == 'ReplicaFailure' && c.status == 'True')
  current: &counted >-
    cel.bind(vm, self.?spec.?virtualMachineTemplate.?spec.orValue({}),
    (vm.?runStrategy.orValue('') in ['Halted', 'Manual'] || !vm.?running.orValue(true) ? ['replicas'] : ['replicas', 'readyReplicas']).all(n,
    status[?n].orValue(0) == self.?spec.?replicas.orValue(1)))
  message: &count "has(status.conditions) ? '' : string(status.?readyReplicas.orValue(0)) + ' machines ready'"
- apiVersion: pool.kubevirt.io/v1alpha1
  kind: VirtualMachinePool
  suspended: *paused
  failed: *replicaFailure
  current: *counted
  message: *count

# Both operators are Degraded during an ordinary update. KubeVirt advances observedGeneration only on success.
- apiVersion: kubevirt.io/v1
  kind: KubeVirt
  failed: &notDeployed >-
    status.?phase.orValue('') == 'Error' ||
    status.?conditions.orValue([]).exists(c, c.type == 'Synchronized' && c.status == 'False') &&
    !status.conditions.exists(c, c.type in ['Available', 'Progressing'] && c.status == 'True')
  failedWhileStale: *notDeployed
  current: &deployed >-
    status.phase == 'Deployed' && status.conditions.exists(c, c.type == 'Available' && c.status == 'True') &&
    !status.conditions.exists(c, c.type in ['Progressing', 'Degraded'] && c.status == 'True')
- {apiVersion: cdi.kubevirt.io/v1beta1, kind: CDI, failed: *notDeployed, current: *deployed}

# A volume that waits for its first consumer must not block that consumer. An import that fails keeps its phase,
# and says so only in Running.
- apiVersion: cdi.kubevirt.io/v1beta1
  kind: DataVolume
  suspended: status.?phase.orValue('') == 'Paused'
  failed: >-
    status.phase == 'Failed' || status.phase != 'Succeeded' && status.?conditions.orValue([]).exists(c, c.type == 'Running' &&
    c.status == 'False' && c.?reason.orValue('').matches(r'\b(Error|OOMKilled|ImagePullFailed)\b'))
  current: status.phase in ['Succeeded', 'WaitForFirstConsumer', 'PendingPopulation']
  message: "status.phase == 'UploadReady' ? 'it waits for an upload' : ''"

- apiVersion: cdi.kubevirt.io/v1beta1
  kind: DataImportCron
  current: status.conditions.exists(c, c.type == 'UpToDate' && c.status == 'True')

# These wait for the volume or machine that they name.
- apiVersion: cdi.kubevirt.io/v1beta1
  kind: DataSource
  current: &ready status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
- {apiVersion: export.kubevirt.io/v1beta1, kind: VirtualMachineExport, current: *ready}

# These have no status, or one that only lists settings.
- {apiVersion: instancetype.kubevirt.io/v1beta1, current: 'true'}
- {apiVersion: migrations.kubevirt.io/v1alpha1, kind: MigrationPolicy, current: 'true'}
- {apiVersion: kubevirt.io/v1, kind: VirtualMachineInstancePreset, current: 'true'}
- {apiVersion: backup.kubevirt.io/v1alpha1, kind: VirtualMachineBackupTracker, current: 'true'}
- {apiVersion: cdi.kubevirt.io/v1beta1, kind: CDIConfig, current: 'true'}
- {apiVersion: cdi.kubevirt.io/v1beta1, kind: StorageProfile, current: 'true'}
- {apiVersion: cdi.kubevirt.io/v1beta1, kind: VolumeImportSource, current: 'true'}
- {apiVersion: cdi.kubevirt.io/v1beta1, kind: VolumeUploadSource, current: 'true'}
- {apiVersion: cdi.kubevirt.io/v1beta1, kind: VolumeCloneSource, current: 'true'}
