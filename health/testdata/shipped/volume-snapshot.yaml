- name: ready
  state: Available
  object:
    apiVersion: snapshot.storage.k8s.io/v1
    kind: VolumeSnapshot
    metadata: {name: a, generation: 2}
    status: {readyToUse: true}
- name: ready
  state: Available
  object:
    apiVersion: snapshot.storage.k8s.io/v1
    kind: VolumeSnapshotContent
    metadata: {name: a, generation: 2}
    status: {readyToUse: true}
- name: an error that is retried
  state: NotYet
  object:
    apiVersion: snapshot.storage.k8s.io/v1
    kind: VolumeSnapshot
    metadata: {name: a, generation: 2}
    status: {readyToUse: false, error: {message: the claim is not bound}}
- name: an error that is retried
  state: NotYet
  object:
    apiVersion: snapshot.storage.k8s.io/v1
    kind: VolumeSnapshotContent
    metadata: {name: a, generation: 2}
    status: {readyToUse: false, error: {message: the claim is not bound}}
- name: no status
  state: Available
  object: {apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshotClass, metadata: {name: a, generation: 2}}
- name: ready
  state: Available
  object:
    apiVersion: groupsnapshot.storage.k8s.io/v1beta2
    kind: VolumeGroupSnapshot
    metadata: {name: a, generation: 2}
    status: {readyToUse: true}
- name: not ready
  state: NotYet
  object:
    apiVersion: groupsnapshot.storage.k8s.io/v1
    kind: VolumeGroupSnapshotContent
    metadata: {name: a, generation: 2}
    status: {readyToUse: false}
- name: no status
  state: Available
  object: {apiVersion: groupsnapshot.storage.k8s.io/v1, kind: VolumeGroupSnapshotClass, metadata: {name: a, generation: 2}}
