# Source: kubernetes-csi/external-snapshotter, client/apis (volumesnapshot, volumegroupsnapshot).

# The outcome is the flag readyToUse. An error is not final: the controller keeps trying.
- apiVersion: snapshot.storage.k8s.io/v1
  kind: VolumeSnapshot
  current: &ready status.?readyToUse.orValue(false)
  message: &why status.?error.?message.orValue('not ready to use yet')
- {apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshotContent, current: *ready, message: *why}
- {apiVersion: groupsnapshot.storage.k8s.io/v1, current: *ready, message: *why}

# A class has no status.
- {apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshotClass, current: 'true'}
- {apiVersion: groupsnapshot.storage.k8s.io/v1, kind: VolumeGroupSnapshotClass, current: 'true'}
