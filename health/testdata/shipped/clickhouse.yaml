- name: completed
  state: Available
  object:
    apiVersion: clickhouse.altinity.com/v1
    kind: ClickHouseInstallation
    metadata: {name: a, generation: 2}
    status: {status: Completed, pods: [chi-a-c-0-0-0]}
  related:
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: chi-storage-a}, data: {status-normalizedCompleted: '{"metadata":{"generation":2,"name":"a"}}'}}
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: chi-a-c-0-0, generation: 1}, spec: {replicas: 1}, status: {observedGeneration: 1, replicas: 1, readyReplicas: 1, updatedReplicas: 1}}
- name: completed, judged alone
  state: Available
  object:
    apiVersion: clickhouse.altinity.com/v1
    kind: ClickHouseInstallation
    metadata: {name: a, generation: 2}
    spec: {stop: 'no'}
    status: {status: Completed, pods: [chi-a-c-0-0-0]}
- name: completed for the last spec
  state: NotYet
  object:
    apiVersion: clickhouse.altinity.com/v1
    kind: ClickHouseInstallation
    metadata: {name: a, generation: 2}
    status: {status: Completed, pods: [chi-a-c-0-0-0]}
  related:
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: chi-storage-a}, data: {status-normalizedCompleted: '{"metadata":{"generation":1,"name":"a"}}'}}
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: chi-a-c-0-0, generation: 1}, spec: {replicas: 1}, status: {observedGeneration: 1, replicas: 1, readyReplicas: 1, updatedReplicas: 1}}
- name: completed for the last spec, by an older operator
  state: NotYet
  object:
    apiVersion: clickhouse.altinity.com/v1
    kind: ClickHouseInstallation
    metadata: {name: a, generation: 2}
    status: {status: Completed, pods: [chi-a-c-0-0-0], normalizedCompleted: {metadata: {generation: 1}}}
- name: a host never started
  state: NotYet
  object:
    apiVersion: clickhouse.altinity.com/v1
    kind: ClickHouseInstallation
    metadata: {name: a, generation: 2}
    status: {status: Completed, pods: [chi-a-c-0-0-0]}
  related:
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: chi-storage-a}, data: {status-normalizedCompleted: '{"metadata":{"generation":2,"name":"a"}}'}}
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: chi-a-c-0-0, generation: 1}, spec: {replicas: 1}, status: {observedGeneration: 1, replicas: 1, readyReplicas: 0, updatedReplicas: 1}}
- name: in progress
  state: NotYet
  object: {apiVersion: clickhouse.altinity.com/v1, kind: ClickHouseInstallation, metadata: {name: a, generation: 2}, status: {status: InProgress}}
- name: aborted
  state: Failed
  object:
    apiVersion: clickhouse.altinity.com/v1
    kind: ClickHouseInstallation
    metadata: {name: a, generation: 2}
    status: {status: Aborted, error: host timed out}
- name: stopped
  state: Suspended
  object:
    apiVersion: clickhouse.altinity.com/v1
    kind: ClickHouseInstallation
    metadata: {name: a, generation: 2}
    spec: {stop: 'yes'}
    status: {status: Completed, pods: [chi-a-c-0-0-0]}
- name: no status
  state: Available
  object: {apiVersion: clickhouse.altinity.com/v1, kind: ClickHouseInstallationTemplate, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: clickhouse.altinity.com/v1, kind: ClickHouseOperatorConfiguration, metadata: {name: a, generation: 2}}
- name: completed
  state: Available
  object:
    apiVersion: clickhouse-keeper.altinity.com/v1
    kind: ClickHouseKeeperInstallation
    metadata: {name: a, generation: 2}
    status: {status: Completed, normalizedCompleted: {metadata: {generation: 2}}}
  related: []
