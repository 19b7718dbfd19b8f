- name: green
  state: Available
  object:
    apiVersion: minio.min.io/v2
    kind: Tenant
    metadata: {name: a, generation: 2}
    spec: {pools: [{name: p}]}
    status: {currentState: Initialized, healthStatus: green, pools: [{ssName: a-p}]}
  related:
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a-p, generation: 1}, spec: {replicas: 4}, status: {observedGeneration: 1, replicas: 4, readyReplicas: 4, updatedReplicas: 4}}
- name: rolling
  state: NotYet
  object:
    apiVersion: minio.min.io/v2
    kind: Tenant
    metadata: {name: a, generation: 2}
    status: {currentState: Initialized, healthStatus: green, pools: [{ssName: a-p}]}
  related:
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a-p, generation: 1}, spec: {replicas: 4}, status: {observedGeneration: 1, replicas: 4, readyReplicas: 4, updatedReplicas: 1}}
- name: a pool is not made yet
  state: NotYet
  object:
    apiVersion: minio.min.io/v2
    kind: Tenant
    metadata: {name: a, generation: 2}
    spec: {pools: [{name: p}, {name: q}]}
    status: {currentState: Initialized, healthStatus: green, pools: [{ssName: a-p}]}
- name: a drive is offline
  state: NotYet
  object:
    apiVersion: minio.min.io/v2
    kind: Tenant
    metadata: {name: a, generation: 2}
    status: {currentState: Initialized, healthStatus: yellow, pools: [{ssName: a-p}]}
- name: starting
  state: NotYet
  object:
    apiVersion: minio.min.io/v2
    kind: Tenant
    metadata: {name: a, generation: 2}
    status: {currentState: Waiting for MinIO TLS Certificate, pools: null}
- name: invalid
  state: Failed
  object: {apiVersion: minio.min.io/v2, kind: Tenant, metadata: {name: a, generation: 2}, status: {currentState: pools must be configured}}
- name: no status
  state: Available
  object: {apiVersion: sts.min.io/v1beta1, kind: PolicyBinding, metadata: {name: a, generation: 2}}
- name: done
  state: Available
  object: {apiVersion: job.min.io/v1alpha1, kind: MinIOJob, metadata: {name: a, generation: 2}, status: {phase: Success}}
- name: running
  state: NotYet
  object: {apiVersion: job.min.io/v1alpha1, kind: MinIOJob, metadata: {name: a, generation: 2}, status: {phase: Running}}
- name: failed
  state: Failed
  object: {apiVersion: job.min.io/v1alpha1, kind: MinIOJob, metadata: {name: a, generation: 2}, status: {phase: Failed}}
