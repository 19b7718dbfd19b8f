- name: healthy
  state: Available
  object: {apiVersion: ceph.rook.io/v1, kind: CephCluster, metadata: {name: a, generation: 2}, status: {phase: Ready, ceph: {health: HEALTH_OK}}}
- name: external, with a harmless warning
  state: Available
  object:
    apiVersion: ceph.rook.io/v1
    kind: CephCluster
    metadata: {name: a, generation: 2}
    status: {phase: Connected, ceph: {health: HEALTH_WARN, details: {RECENT_CRASH: {message: see the log}}}}
- name: health checks are off
  state: Available
  object:
    apiVersion: ceph.rook.io/v1
    kind: CephCluster
    metadata: {name: a, generation: 2}
    spec: {healthCheck: {daemonHealth: {status: {disabled: true}}}}
    status: {phase: Ready}
- name: data is unreachable
  state: NotYet
  object:
    apiVersion: ceph.rook.io/v1
    kind: CephCluster
    metadata: {name: a, generation: 2}
    status: {phase: Ready, ceph: {health: HEALTH_WARN, details: {PG_AVAILABILITY: {message: see the log}}}}
- name: not checked yet
  state: NotYet
  object: {apiVersion: ceph.rook.io/v1, kind: CephCluster, metadata: {name: a, generation: 2}, status: {phase: Ready}}
- name: starting
  state: NotYet
  object:
    apiVersion: ceph.rook.io/v1
    kind: CephCluster
    metadata: {name: a, generation: 2}
    status: {phase: Progressing, ceph: {health: HEALTH_ERR}}
- name: unhealthy
  state: Failed
  object:
    apiVersion: ceph.rook.io/v1
    kind: CephCluster
    metadata: {name: a, generation: 2}
    status: {phase: Ready, ceph: {health: HEALTH_ERR, details: {OSD_FULL: {message: see the log}}}}
- name: cannot be created
  state: Failed
  object:
    apiVersion: ceph.rook.io/v1
    kind: CephCluster
    metadata: {name: a, generation: 2}
    status: {phase: Progressing, state: Error, message: unsupported version}
- name: cannot be updated
  state: Failed
  object:
    apiVersion: ceph.rook.io/v1
    kind: CephCluster
    metadata: {name: a, generation: 2}
    status: {observedGeneration: 1, phase: Progressing, state: Error, message: unsupported version}
- name: left alone
  state: Suspended
  object: {apiVersion: ceph.rook.io/v1, kind: CephCluster, metadata: {name: a, generation: 2, labels: {ceph.rook.io/do-not-reconcile: ''}}}
- name: ready
  state: Available
  object: {apiVersion: ceph.rook.io/v1, kind: CephBlockPool, metadata: {name: a, generation: 2}, status: {phase: Ready}}
  related: []
- name: the new spec failed
  state: Failed
  object: {apiVersion: ceph.rook.io/v1, kind: CephBlockPool, metadata: {name: a, generation: 2}, status: {phase: Failure, observedGeneration: 1}}
- name: ready
  state: Available
  object: {apiVersion: ceph.rook.io/v1, kind: CephObjectStore, metadata: {name: a, generation: 2}, status: {phase: Ready}}
  related:
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: rook-ceph-rgw-a-a, generation: 1}, spec: {replicas: 1}, status: {observedGeneration: 1, replicas: 1, readyReplicas: 1, updatedReplicas: 1}}
- name: the gateway is starting
  state: NotYet
  object: {apiVersion: ceph.rook.io/v1, kind: CephObjectStore, metadata: {name: a, generation: 2}, status: {phase: Ready}}
  related:
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: rook-ceph-rgw-a-a, generation: 1}, spec: {replicas: 1}, status: {observedGeneration: 1, replicas: 1, readyReplicas: 0, updatedReplicas: 1}}
- name: an external gateway
  state: Available
  object: {apiVersion: ceph.rook.io/v1, kind: CephObjectStore, metadata: {name: a, generation: 2}, status: {phase: Connected}}
  related: []
- name: the store is starting
  state: NotYet
  object:
    apiVersion: ceph.rook.io/v1
    kind: CephObjectStoreUser
    metadata: {name: a, generation: 2}
    spec: {store: s}
    status: {phase: ReconcileFailed}
  related:
    - {apiVersion: ceph.rook.io/v1, kind: CephObjectStore, metadata: {name: s}, status: {phase: Progressing}}
- name: refused
  state: Failed
  object:
    apiVersion: ceph.rook.io/v1
    kind: CephObjectStoreUser
    metadata: {name: a, generation: 2}
    spec: {store: s, clusterNamespace: ceph}
    status: {phase: ReconcileFailed}
  related:
    - {apiVersion: ceph.rook.io/v1, kind: CephObjectStore, metadata: {name: s, namespace: ceph}, status: {phase: Ready}}
- name: no topic yet
  state: NotYet
  object:
    apiVersion: ceph.rook.io/v1
    kind: CephBucketNotification
    metadata: {name: a, generation: 2}
    spec: {topic: s}
    status: {phase: ReconcileFailed}
  related: []
- name: ready
  state: Available
  object: {apiVersion: ceph.rook.io/v1, kind: CephObjectStoreUser, metadata: {name: a, generation: 2}, status: {phase: Ready}}
- name: ready
  state: Available
  object: {apiVersion: ceph.rook.io/v1, kind: CephObjectStoreAccount, metadata: {name: a, generation: 2}, status: {phase: Ready}}
- name: ready
  state: Available
  object: {apiVersion: ceph.rook.io/v1, kind: CephBucketTopic, metadata: {name: a, generation: 2}, status: {phase: Ready}}
- name: ready
  state: Available
  object: {apiVersion: ceph.rook.io/v1, kind: CephBucketNotification, metadata: {name: a, generation: 2}, status: {phase: Ready}}
- name: no status
  state: Available
  object: {apiVersion: ceph.rook.io/v1, kind: CephCOSIDriver, metadata: {name: a, generation: 2}}
- name: bound
  state: Available
  object: {apiVersion: objectbucket.io/v1alpha1, kind: ObjectBucketClaim, metadata: {name: a, generation: 2}, status: {phase: Bound}}
- name: failed
  state: Failed
  object: {apiVersion: objectbucket.io/v1alpha1, kind: ObjectBucketClaim, metadata: {name: a, generation: 2}, status: {phase: Failed}}
