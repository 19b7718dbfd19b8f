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
