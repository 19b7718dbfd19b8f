# Source: rook/rook, pkg/apis/ceph.rook.io/v1 and pkg/operator/ceph. observedGeneration advances only on success.

# A failure leaves the phase Progressing, with the state Error.
# Many warnings last on a cluster that works, so only those about missing daemons or unreachable data count.
- apiVersion: ceph.rook.io/v1
  kind: CephCluster
  suspended: metadata.?labels[?'ceph.rook.io/do-not-reconcile'].hasValue()
  failedWhileStale: status.?state.orValue('') == 'Error'
  failed: >-
    status.?state.orValue('') == 'Error' || status.phase == 'Failure' ||
    status.phase in ['Ready', 'Connected'] && status.?ceph.?health.orValue('') == 'HEALTH_ERR'
  current: >-
    status.phase in ['Ready', 'Connected'] &&
    (self.?spec.?healthCheck.?daemonHealth.?status.?disabled.orValue(false) || status.ceph.health == 'HEALTH_OK' ||
    status.ceph.health == 'HEALTH_WARN' &&
    !status.ceph.?details.orValue({}).exists(check, check in ['MON_DOWN', 'MGR_DOWN', 'OSD_DOWN', 'TOO_FEW_OSDS', 'PG_AVAILABILITY']))
  message: >-
    !(status.phase in ['Ready', 'Connected']) ? status.message :
    'health is ' + status.ceph.health + status.ceph.?details.orValue({}).map(check, '; ' + status.ceph.details[check].message).sort().join()

# Ready does not wait for a kind's daemons, so the first of them is read. An external gateway has none.
- apiVersion: ceph.rook.io/v1
  owned: true
  related: >-
    {?'daemon': {'CephObjectStore': 'rgw-' + metadata.name + '-a', 'CephFilesystem': 'mds-' + metadata.name + '-a',
    'CephNFS': 'nfs-' + metadata.name + '-a', 'CephRBDMirror': 'rbd-mirror-a', 'CephFilesystemMirror': 'fs-mirror'}[?kind]
    .optMap(name, {'apiVersion': 'apps/v1', 'kind': 'Deployment', 'name': 'rook-ceph-' + name})}
  failed: &failed status.phase in ['Failure', 'Failed', 'ReconcileFailed']
  failedWhileStale: *failed
  current: >-
    status.phase in ['Ready', 'Connected'] &&
    related.all(k, cel.bind(w, related[k], !has(w.spec) || w.?status.?observedGeneration.orValue(0) >= w.metadata.generation &&
    [w.status.?readyReplicas, w.status.?updatedReplicas].all(n, n.orValue(0) >= w.spec.replicas)))
  message: >-
    status.phase in ['Ready', 'Connected'] ? 'phase is ' + status.phase + ', but its Deployment is not ready' : ''

# These report ReconcileFailed while what they belong to is still starting.
- apiVersion: ceph.rook.io/v1
  kind: CephObjectStoreUser
  owned: true
  related: &store >-
    {?'parent': self.?spec.?store.or(self.?spec.?objectStoreName).optMap(name,
    {'apiVersion': 'ceph.rook.io/v1', 'kind': 'CephObjectStore', 'name': name,
    ?'namespace': spec.?clusterNamespace.or(spec.?objectStoreNamespace)})}
  failed: &refused >-
    status.phase == 'ReconcileFailed' && related.all(k, related[k].?status.?phase.orValue('') in ['Ready', 'Connected'])
  failedWhileStale: *refused
  current: &ready status.phase == 'Ready'
- {apiVersion: ceph.rook.io/v1, kind: CephObjectStoreAccount, related: *store, failed: *refused, failedWhileStale: *refused, current: *ready}
- {apiVersion: ceph.rook.io/v1, kind: CephBucketTopic, related: *store, failed: *refused, failedWhileStale: *refused, current: *ready}
- apiVersion: ceph.rook.io/v1
  kind: CephBucketNotification
  owned: true
  related: >-
    {?'parent': self.?spec.?topic.optMap(name, {'apiVersion': 'ceph.rook.io/v1', 'kind': 'CephBucketTopic', 'name': name})}
  failed: *refused
  failedWhileStale: *refused
  current: *ready

# It has no status.
- {apiVersion: ceph.rook.io/v1, kind: CephCOSIDriver, current: 'true'}

- {apiVersion: objectbucket.io/v1alpha1, kind: ObjectBucketClaim, failed: "status.phase == 'Failed'", current: "status.phase == 'Bound'"}
