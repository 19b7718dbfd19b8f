- name: attached
  state: Available
  object: {apiVersion: longhorn.io/v1beta2, kind: Volume, metadata: {name: a, generation: 2}, status: {state: attached, robustness: healthy}}
- name: unused
  state: Available
  object:
    apiVersion: longhorn.io/v1beta2
    kind: Volume
    metadata: {name: a, generation: 2}
    status: {state: detached, robustness: unknown, conditions: [{type: Scheduled, status: 'True'}]}
- name: about to attach
  state: NotYet
  object:
    apiVersion: longhorn.io/v1beta2
    kind: Volume
    metadata: {name: a, generation: 2}
    spec: {nodeID: node}
    status: {state: detached, robustness: unknown}
- name: no room for a replica
  state: NotYet
  object:
    apiVersion: longhorn.io/v1beta2
    kind: Volume
    metadata: {name: a, generation: 2}
    status: {state: detached, robustness: unknown, conditions: [{type: Scheduled, status: 'False'}]}
- name: rebuilding
  state: NotYet
  object: {apiVersion: longhorn.io/v1beta2, kind: Volume, metadata: {name: a, generation: 2}, status: {state: attached, robustness: degraded}}
- name: restoring
  state: NotYet
  object:
    apiVersion: longhorn.io/v1beta2
    kind: Volume
    metadata: {name: a, generation: 2}
    status: {state: attached, robustness: healthy, restoreRequired: true}
- name: standby
  state: Available
  object:
    apiVersion: longhorn.io/v1beta2
    kind: Volume
    metadata: {name: a, generation: 2}
    status: {state: attached, robustness: healthy, restoreRequired: true, isStandby: true}
- name: expanding
  state: NotYet
  object:
    apiVersion: longhorn.io/v1beta2
    kind: Volume
    metadata: {name: a, generation: 2}
    status: {state: attached, robustness: healthy, expansionRequired: true}
- name: cloning
  state: NotYet
  object:
    apiVersion: longhorn.io/v1beta2
    kind: Volume
    metadata: {name: a, generation: 2}
    status: {state: attached, robustness: healthy, cloneStatus: {state: initiated}}
- name: faulted
  state: Failed
  object: {apiVersion: longhorn.io/v1beta2, kind: Volume, metadata: {name: a, generation: 2}, status: {state: detached, robustness: faulted}}
- name: ready, with advice
  state: Available
  object:
    apiVersion: longhorn.io/v1beta2
    kind: Node
    metadata: {name: a, generation: 2}
    spec: {disks: {d: {}}}
    status: {conditions: [{type: Ready, status: 'True'}, {type: Multipathd, status: 'False', reason: MultipathdIsRunning}], diskStatus: {d: {conditions: [{type: Ready, status: 'True'}]}}}
- name: a disk is not ready
  state: NotYet
  object:
    apiVersion: longhorn.io/v1beta2
    kind: Node
    metadata: {name: a, generation: 2}
    spec: {disks: {d: {}}}
    status: {conditions: [{type: Ready, status: 'True'}], diskStatus: {d: {conditions: [{type: Ready, status: 'False'}]}}}
- name: reachable
  state: Available
  object:
    apiVersion: longhorn.io/v1beta2
    kind: BackupTarget
    metadata: {name: a, generation: 2}
    spec: {backupTargetURL: 's3://b@r/'}
    status: {available: true, conditions: [{type: Unavailable, status: 'False'}]}
- name: turned off
  state: Available
  object:
    apiVersion: longhorn.io/v1beta2
    kind: BackupTarget
    metadata: {name: a, generation: 2}
    spec: {backupTargetURL: ''}
    status: {available: false, conditions: [{type: Unavailable, status: 'True'}]}
- name: unreachable
  state: Failed
  object:
    apiVersion: longhorn.io/v1beta2
    kind: BackupTarget
    metadata: {name: a, generation: 2}
    spec: {backupTargetURL: 's3://b@r/'}
    status: {available: false, conditions: [{type: Unavailable, status: 'True'}]}
- name: not tried yet
  state: NotYet
  object:
    apiVersion: longhorn.io/v1beta2
    kind: BackupTarget
    metadata: {name: a, generation: 2}
    spec: {backupTargetURL: 's3://b@r/'}
    status: {available: false, conditions: null}
- name: one good copy
  state: Available
  object:
    apiVersion: longhorn.io/v1beta2
    kind: BackingImage
    metadata: {name: a, generation: 2}
    status: {diskFileStatusMap: {d: {state: ready}, e: {state: failed}}}
- name: no copy yet
  state: NotYet
  object: {apiVersion: longhorn.io/v1beta2, kind: BackingImage, metadata: {name: a, generation: 2}, status: {diskFileStatusMap: null}}
- name: failed
  state: Failed
  object:
    apiVersion: longhorn.io/v1beta2
    kind: BackingImage
    metadata: {name: a, generation: 2}
    status: {diskFileStatusMap: {d: {state: failed}}}
- name: taken
  state: Available
  object: {apiVersion: longhorn.io/v1beta2, kind: Snapshot, metadata: {name: a, generation: 2}, status: {readyToUse: true}}
- name: delayed
  state: NotYet
  object:
    apiVersion: longhorn.io/v1beta2
    kind: Snapshot
    metadata: {name: a, generation: 2}
    status: {readyToUse: false, error: snapshot creation delayed}
- name: failed
  state: Failed
  object:
    apiVersion: longhorn.io/v1beta2
    kind: Snapshot
    metadata: {name: a, generation: 2}
    status: {readyToUse: false, error: too many snapshots}
- name: deployed
  state: Available
  object: {apiVersion: longhorn.io/v1beta2, kind: EngineImage, metadata: {name: a, generation: 2}, status: {state: deployed}}
- name: incompatible
  state: Failed
  object: {apiVersion: longhorn.io/v1beta2, kind: EngineImage, metadata: {name: a, generation: 2}, status: {state: deployed, incompatible: true}}
- name: failed
  state: Failed
  final: true
  object: {apiVersion: longhorn.io/v1beta2, kind: Backup, metadata: {name: a, generation: 2}, status: {state: Error}}
- name: failed
  state: Failed
  object: {apiVersion: longhorn.io/v1beta2, kind: SystemRestore, metadata: {name: a, generation: 2}, status: {state: Error}}
- name: done
  state: Available
  object: {apiVersion: longhorn.io/v1beta2, kind: Backup, metadata: {name: a, generation: 2}, status: {state: Completed}}
- name: done
  state: Available
  object: {apiVersion: longhorn.io/v1beta2, kind: SystemBackup, metadata: {name: a, generation: 2}, status: {state: Ready}}
- name: done
  state: Available
  object: {apiVersion: longhorn.io/v1beta2, kind: BackupBackingImage, metadata: {name: a, generation: 2}, status: {state: Completed}}
- name: done
  state: Available
  object: {apiVersion: longhorn.io/v1beta2, kind: SystemRestore, metadata: {name: a, generation: 2}, status: {state: Completed}}
- name: done
  state: Available
  object: {apiVersion: longhorn.io/v1beta2, kind: SupportBundle, metadata: {name: a, generation: 2}, status: {state: ReadyForDownload}}
- name: no status
  state: Available
  object: {apiVersion: longhorn.io/v1beta2, kind: Setting, metadata: {name: a, generation: 2}}
- name: not applied
  state: NotYet
  object: {apiVersion: longhorn.io/v1beta2, kind: Setting, metadata: {name: a, generation: 2}, status: {applied: false}}
- name: no status
  state: Available
  object: {apiVersion: longhorn.io/v1beta2, kind: RecurringJob, metadata: {name: a, generation: 2}}
- name: no room, in a map of conditions
  state: NotYet
  object:
    apiVersion: longhorn.io/v1beta1
    kind: Volume
    metadata: {name: a, generation: 2}
    status: {state: detached, robustness: unknown, conditions: {scheduled: {type: scheduled, status: 'False'}}}
- name: ready, in a map of conditions
  state: Available
  object:
    apiVersion: longhorn.io/v1beta1
    kind: Node
    metadata: {name: a, generation: 2}
    status: {conditions: {Ready: {type: Ready, status: 'True'}}}
