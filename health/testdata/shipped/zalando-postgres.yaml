- name: running, judged alone
  state: Available
  object:
    apiVersion: acid.zalan.do/v1
    kind: postgresql
    metadata: {name: a, generation: 2}
    spec: {numberOfInstances: 2}
    status: {PostgresClusterStatus: Running}
- name: running, with both poolers
  state: Available
  object:
    apiVersion: acid.zalan.do/v1
    kind: postgresql
    metadata: {name: a, generation: 2}
    spec: {numberOfInstances: 2, connectionPooler: {}, enableReplicaConnectionPooler: true}
    status: {PostgresClusterStatus: Running}
  related:
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a, generation: 1}, spec: {replicas: 2}, status: {observedGeneration: 1, replicas: 2, readyReplicas: 2, updatedReplicas: 0}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: a-pooler, generation: 1}, spec: {replicas: 1}, status: {observedGeneration: 1, replicas: 1, readyReplicas: 1, updatedReplicas: 1}}
    - {apiVersion: apps/v1, kind: Deployment, metadata: {name: a-pooler-repl, generation: 1}, spec: {replicas: 1}, status: {observedGeneration: 1, replicas: 1, readyReplicas: 1, updatedReplicas: 1}}
- name: running, but a pod is not ready
  state: NotYet
  object:
    apiVersion: acid.zalan.do/v1
    kind: postgresql
    metadata: {name: a, generation: 2}
    spec: {numberOfInstances: 2}
    status: {PostgresClusterStatus: Running}
  related:
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a, generation: 1}, spec: {replicas: 2}, status: {observedGeneration: 1, replicas: 2, readyReplicas: 1, updatedReplicas: 2}}
- name: not scaled up yet
  state: NotYet
  object:
    apiVersion: acid.zalan.do/v1
    kind: postgresql
    metadata: {name: a, generation: 2}
    spec: {numberOfInstances: 2}
    status: {PostgresClusterStatus: Running}
  related:
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a, generation: 1}, spec: {replicas: 1}, status: {observedGeneration: 1, replicas: 1, readyReplicas: 1, updatedReplicas: 1}}
- name: no pooler yet
  state: NotYet
  object:
    apiVersion: acid.zalan.do/v1
    kind: postgresql
    metadata: {name: a, generation: 2}
    spec: {numberOfInstances: 2, enableConnectionPooler: true}
    status: {PostgresClusterStatus: Running}
  related:
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a, generation: 1}, spec: {replicas: 2}, status: {observedGeneration: 1, replicas: 2, readyReplicas: 2, updatedReplicas: 2}}
- name: updating
  state: NotYet
  object:
    apiVersion: acid.zalan.do/v1
    kind: postgresql
    metadata: {name: a, generation: 2}
    spec: {numberOfInstances: 2}
    status: {PostgresClusterStatus: Updating}
- name: sync failed
  state: Failed
  object:
    apiVersion: acid.zalan.do/v1
    kind: postgresql
    metadata: {name: a, generation: 2}
    spec: {numberOfInstances: 2}
    status: {PostgresClusterStatus: SyncFailed}
- name: no status
  state: Available
  object: {apiVersion: acid.zalan.do/v1, kind: OperatorConfiguration, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: acid.zalan.do/v1, kind: PostgresTeam, metadata: {name: a, generation: 2}}
