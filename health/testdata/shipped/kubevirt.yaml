- name: running
  state: Available
  object:
    apiVersion: kubevirt.io/v1
    kind: VirtualMachine
    metadata: {name: a, generation: 2}
    status:
      printableStatus: Running
      ready: true
      conditions:
        - {type: Ready, status: 'True'}
        - {type: LiveMigratable, status: 'False', reason: DisksNotLiveMigratable}
- name: about to start
  state: NotYet
  object:
    apiVersion: kubevirt.io/v1
    kind: VirtualMachine
    metadata: {name: a, generation: 2}
    spec: {runStrategy: Always}
    status: {printableStatus: Stopped}
- name: about to stop
  state: NotYet
  object:
    apiVersion: kubevirt.io/v1
    kind: VirtualMachine
    metadata: {name: a, generation: 2}
    spec: {running: false}
    status: {printableStatus: Running, ready: true}
- name: halted, and edited since
  state: Suspended
  object:
    apiVersion: kubevirt.io/v1
    kind: VirtualMachine
    metadata: {name: a, generation: 2}
    spec: {runStrategy: Halted}
    status: {printableStatus: Stopped, observedGeneration: 1}
- name: paused
  state: Suspended
  object:
    apiVersion: kubevirt.io/v1
    kind: VirtualMachine
    metadata: {name: a, generation: 2}
    status: {printableStatus: Paused}
- name: waiting for a node
  state: NotYet
  object:
    apiVersion: kubevirt.io/v1
    kind: VirtualMachine
    metadata: {name: a, generation: 2}
    status: {printableStatus: ErrorUnschedulable}
- name: crashing
  state: Failed
  object:
    apiVersion: kubevirt.io/v1
    kind: VirtualMachine
    metadata: {name: a, generation: 2}
    status: {printableStatus: CrashLoopBackOff}
- name: needs a restart
  state: Failed
  object:
    apiVersion: kubevirt.io/v1
    kind: VirtualMachine
    metadata: {name: a, generation: 2}
    status:
      printableStatus: Running
      ready: true
      observedGeneration: 1
      desiredGeneration: 2
      conditions:
        - {type: RestartRequired, status: 'True', message: the template changed}
- name: ran once
  state: Available
  object:
    apiVersion: kubevirt.io/v1
    kind: VirtualMachine
    metadata: {name: a, generation: 2}
    spec: {runStrategy: Once}
    status: {printableStatus: Stopped}
  related:
    - apiVersion: kubevirt.io/v1
      kind: VirtualMachineInstance
      metadata: {name: a}
      status: {phase: Succeeded}
- name: ran once, and failed
  state: Failed
  object:
    apiVersion: kubevirt.io/v1
    kind: VirtualMachine
    metadata: {name: a, generation: 2}
    spec: {runStrategy: Once}
    status: {printableStatus: Stopped}
  related:
    - apiVersion: kubevirt.io/v1
      kind: VirtualMachineInstance
      metadata: {name: a}
      status: {phase: Failed}
- name: ready
  state: Available
  object:
    apiVersion: kubevirt.io/v1
    kind: VirtualMachineInstance
    metadata: {name: a, generation: 2}
    status: {phase: Running, conditions: [{type: Ready, status: 'True'}]}
- name: booting
  state: NotYet
  object:
    apiVersion: kubevirt.io/v1
    kind: VirtualMachineInstance
    metadata: {name: a, generation: 2}
    status: {phase: Running, conditions: [{type: Ready, status: 'False'}]}
- name: paused
  state: Suspended
  object:
    apiVersion: kubevirt.io/v1
    kind: VirtualMachineInstance
    metadata: {name: a, generation: 2}
    status: {phase: Running, conditions: [{type: Paused, status: 'True'}]}
- name: failed
  state: Failed
  final: true
  object:
    apiVersion: kubevirt.io/v1
    kind: VirtualMachineInstance
    metadata: {name: a, generation: 2}
    status: {phase: Failed}
- name: under way
  state: NotYet
  object:
    apiVersion: kubevirt.io/v1
    kind: VirtualMachineInstanceMigration
    metadata: {name: a, generation: 2}
    status: {phase: Running}
- name: moved
  state: Available
  object:
    apiVersion: kubevirt.io/v1
    kind: VirtualMachineInstanceMigration
    metadata: {name: a, generation: 2}
    status: {phase: Succeeded}
- name: cloned
  state: Available
  object:
    apiVersion: clone.kubevirt.io/v1beta1
    kind: VirtualMachineClone
    metadata: {name: a, generation: 2}
    status: {phase: Succeeded}
- name: taken
  state: Available
  object:
    apiVersion: snapshot.kubevirt.io/v1beta1
    kind: VirtualMachineSnapshot
    metadata: {name: a, generation: 2}
    status: {phase: Succeeded, readyToUse: true}
- name: being taken
  state: NotYet
  object:
    apiVersion: snapshot.kubevirt.io/v1beta1
    kind: VirtualMachineSnapshot
    metadata: {name: a, generation: 2}
    status: {phase: InProgress, readyToUse: false}
- name: restored
  state: Available
  object:
    apiVersion: snapshot.kubevirt.io/v1beta1
    kind: VirtualMachineRestore
    metadata: {name: a, generation: 2}
    status: {complete: true}
- name: given up
  state: Failed
  final: true
  object:
    apiVersion: snapshot.kubevirt.io/v1beta1
    kind: VirtualMachineRestore
    metadata: {name: a, generation: 2}
    status: {complete: false, conditions: [{type: Failure, status: 'True'}]}
- name: all ready
  state: Available
  object:
    apiVersion: kubevirt.io/v1
    kind: VirtualMachineInstanceReplicaSet
    metadata: {name: a, generation: 2}
    spec: {replicas: 2}
    status: {replicas: 2, readyReplicas: 2}
- name: none ready
  state: NotYet
  object:
    apiVersion: kubevirt.io/v1
    kind: VirtualMachineInstanceReplicaSet
    metadata: {name: a, generation: 2}
    spec: {replicas: 2}
    status: {replicas: 2}
- name: cannot create
  state: Failed
  object:
    apiVersion: kubevirt.io/v1
    kind: VirtualMachineInstanceReplicaSet
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: ReplicaFailure, status: 'True'}]}
- name: halted machines
  state: Available
  object:
    apiVersion: pool.kubevirt.io/v1alpha1
    kind: VirtualMachinePool
    metadata: {name: a, generation: 2}
    spec: {replicas: 2, virtualMachineTemplate: {spec: {runStrategy: Halted}}}
    status: {replicas: 2}
- name: paused
  state: Suspended
  object:
    apiVersion: pool.kubevirt.io/v1alpha1
    kind: VirtualMachinePool
    metadata: {name: a, generation: 2}
    spec: {paused: true}
- name: deployed
  state: Available
  object:
    apiVersion: kubevirt.io/v1
    kind: KubeVirt
    metadata: {name: a, generation: 2}
    status:
      phase: Deployed
      conditions:
        - {type: Available, status: 'True'}
        - {type: Progressing, status: 'False'}
        - {type: Degraded, status: 'False'}
- name: updating
  state: NotYet
  object:
    apiVersion: kubevirt.io/v1
    kind: KubeVirt
    metadata: {name: a, generation: 2}
    status:
      phase: Deployed
      conditions:
        - {type: Available, status: 'True'}
        - {type: Progressing, status: 'True'}
        - {type: Degraded, status: 'True', reason: UpdateInProgress}
- name: the new spec fails
  state: Failed
  object:
    apiVersion: kubevirt.io/v1
    kind: KubeVirt
    metadata: {name: a, generation: 2}
    status:
      phase: Deployed
      observedGeneration: 1
      conditions:
        - {type: Synchronized, status: 'False', reason: DeploymentFailed}
        - {type: Available, status: 'False'}
        - {type: Progressing, status: 'False'}
- name: deployed
  state: Available
  object:
    apiVersion: cdi.kubevirt.io/v1beta1
    kind: CDI
    metadata: {name: a, generation: 2}
    status: {phase: Deployed, conditions: [{type: Available, status: 'True'}]}
- name: an error
  state: Failed
  object:
    apiVersion: cdi.kubevirt.io/v1beta1
    kind: CDI
    metadata: {name: a, generation: 2}
    status: {phase: Error}
- name: imported
  state: Available
  object:
    apiVersion: cdi.kubevirt.io/v1beta1
    kind: DataVolume
    metadata: {name: a, generation: 2}
    status: {phase: Succeeded, conditions: [{type: Ready, status: 'True'}, {type: Running, status: 'False', reason: Completed}]}
- name: waiting for its consumer
  state: Available
  object:
    apiVersion: cdi.kubevirt.io/v1beta1
    kind: DataVolume
    metadata: {name: a, generation: 2}
    status: {phase: WaitForFirstConsumer, conditions: [{type: Ready, status: 'False'}]}
- name: waiting for an upload
  state: NotYet
  object:
    apiVersion: cdi.kubevirt.io/v1beta1
    kind: DataVolume
    metadata: {name: a, generation: 2}
    status: {phase: UploadReady}
- name: the importer crashes
  state: Failed
  object:
    apiVersion: cdi.kubevirt.io/v1beta1
    kind: DataVolume
    metadata: {name: a, generation: 2}
    status: {phase: ImportInProgress, conditions: [{type: Running, status: 'False', reason: Error, message: status 404}]}
- name: between checkpoints
  state: Suspended
  object:
    apiVersion: cdi.kubevirt.io/v1beta1
    kind: DataVolume
    metadata: {name: a, generation: 2}
    status: {phase: Paused}
- name: imported
  state: Available
  object:
    apiVersion: cdi.kubevirt.io/v1beta1
    kind: DataImportCron
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Progressing, status: 'False'}, {type: UpToDate, status: 'True'}]}
- name: importing
  state: NotYet
  object:
    apiVersion: cdi.kubevirt.io/v1beta1
    kind: DataImportCron
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Progressing, status: 'True'}, {type: UpToDate, status: 'False'}]}
- name: ready
  state: Available
  object:
    apiVersion: cdi.kubevirt.io/v1beta1
    kind: DataSource
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}]}
- name: no volume yet
  state: NotYet
  object:
    apiVersion: cdi.kubevirt.io/v1beta1
    kind: DataSource
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: NotFound}]}
- name: ready
  state: Available
  object:
    apiVersion: export.kubevirt.io/v1beta1
    kind: VirtualMachineExport
    metadata: {name: a, generation: 2}
    status: {phase: Ready, conditions: [{type: Ready, status: 'True'}]}
- name: no status
  state: Available
  object: {apiVersion: instancetype.kubevirt.io/v1beta1, kind: VirtualMachineInstancetype, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: migrations.kubevirt.io/v1alpha1, kind: MigrationPolicy, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: kubevirt.io/v1, kind: VirtualMachineInstancePreset, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: backup.kubevirt.io/v1alpha1, kind: VirtualMachineBackupTracker, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: cdi.kubevirt.io/v1beta1, kind: CDIConfig, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: cdi.kubevirt.io/v1beta1, kind: StorageProfile, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: cdi.kubevirt.io/v1beta1, kind: VolumeImportSource, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: cdi.kubevirt.io/v1beta1, kind: VolumeUploadSource, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: cdi.kubevirt.io/v1beta1, kind: VolumeCloneSource, metadata: {name: a, generation: 2}}
- name: running, with a change that its instance does not have
  state: Available
  object: {apiVersion: kubevirt.io/v1, kind: VirtualMachine, metadata: {name: a, generation: 2}, spec: {runStrategy: Always}, status: {observedGeneration: 1, desiredGeneration: 2, ready: true, printableStatus: Running, conditions: [{type: Ready, status: 'True'}]}}
- name: a change that the controller has not seen
  state: NotYet
  object: {apiVersion: kubevirt.io/v1, kind: VirtualMachine, metadata: {name: a, generation: 2}, spec: {runStrategy: Always}, status: {observedGeneration: 1, desiredGeneration: 1, ready: true, printableStatus: Running, conditions: [{type: Ready, status: 'True'}]}}
