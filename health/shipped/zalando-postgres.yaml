# Source: zalando/postgres-operator, pkg/apis/acid.zalan.do/v1 and pkg/cluster.

# Running outlasts the pods, so the workloads are read too. Revisions are not compared, as a lazy upgrade leaves old pods.
- apiVersion: acid.zalan.do/v1
  kind: postgresql
  owned: true
  related: >-
    cel.bind(pooler, {'apiVersion': 'apps/v1', 'kind': 'Deployment', 'name': metadata.name + '-pooler'},
    cel.bind(replicaPooler, {'apiVersion': 'apps/v1', 'kind': 'Deployment', 'name': metadata.name + '-pooler-repl'},
    {'database': {'apiVersion': 'apps/v1', 'kind': 'StatefulSet', 'name': metadata.name},
    ?'pooler': self.?spec.?enableConnectionPooler.orValue(self.?spec.?connectionPooler.hasValue()) ? optional.of(pooler) : optional.none(),
    ?'replica pooler': self.?spec.?enableReplicaConnectionPooler.orValue(false) ? optional.of(replicaPooler) : optional.none()}))
  failed: status.PostgresClusterStatus in ['CreateFailed', 'UpdateFailed', 'SyncFailed', 'Invalid']
  current: >-
    status.PostgresClusterStatus == 'Running' && related.all(k, cel.bind(w, related[k],
    has(w.status) && w.status.?observedGeneration.orValue(0) >= w.metadata.generation &&
    w.status.?readyReplicas.orValue(0) >= w.spec.replicas && (k != 'database' || w.spec.replicas >= spec.numberOfInstances)))
  message: >-
    'status is ' + status.PostgresClusterStatus +
    related.map(k, ', ready ' + k + ' pods: ' + string(related[k].?status.?readyReplicas.orValue(0))).sort().join()

# These have no status.
- {apiVersion: acid.zalan.do/v1, kind: OperatorConfiguration, current: 'true'}
- {apiVersion: acid.zalan.do/v1, kind: PostgresTeam, current: 'true'}
