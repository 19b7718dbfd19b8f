# Source: OT-CONTAINER-KIT/redis-operator, api, internal/controller and internal/k8sutils.

# No status says that these work, so their StatefulSets are read. The size and the image show whether one is from this spec.
# Only the last part of the image is compared, as a policy may change the registry or add a digest.
- apiVersion: redis.redis.opstreelabs.in/v1beta2
  kind: Redis
  owned: true
  related: &servers >-
    {'servers': {'apiVersion': 'apps/v1', 'kind': 'StatefulSet', 'name': metadata.name + (kind == 'RedisSentinel' ? '-sentinel' : '')},
    ?'sentinels': self.?spec.?sentinel.?size.orValue(0) > 0 ?
    optional.of({'apiVersion': 'apps/v1', 'kind': 'StatefulSet', 'name': metadata.name + '-s'}) : optional.none()}
  suspended: &skipped metadata.?annotations[?(kind.lowerAscii() + '.opstreelabs.in/skip-reconcile')].orValue('') == 'true'
  current: &serving >-
    related.all(k, cel.bind(w, related[k], has(w.status) && w.status.?observedGeneration.orValue(0) >= w.metadata.generation &&
    w.status.?readyReplicas.orValue(0) >= w.spec.replicas &&
    (w.spec.?updateStrategy.?type.orValue('') == 'OnDelete' || w.status.?updatedReplicas.orValue(0) >= w.spec.replicas) &&
    (k != 'servers' || w.spec.replicas == spec.?clusterSize.orValue(1) &&
    w.spec.template.spec.containers.exists(c, (c.image + '@').contains(spec.kubernetesConfig.image.split('/').reverse()[0] + '@')))))
  message: &why "'not every pod is ready with this spec'"
- {apiVersion: redis.redis.opstreelabs.in/v1beta2, kind: RedisReplication, related: *servers, suspended: *skipped, current: *serving, message: *why}
- {apiVersion: redis.redis.opstreelabs.in/v1beta2, kind: RedisSentinel, related: *servers, suspended: *skipped, current: *serving, message: *why}

# The state is also Failed while a pod restarts, which the operator mends. v1beta1 has no status.
- apiVersion: redis.redis.opstreelabs.in/v1beta2
  kind: RedisCluster
  owned: true
  related: >-
    {'leader': {'apiVersion': 'apps/v1', 'kind': 'StatefulSet', 'name': metadata.name + '-leader'},
    ?'follower': self.?spec.?redisFollower.?replicas.orValue(1) > 0 ?
    optional.of({'apiVersion': 'apps/v1', 'kind': 'StatefulSet', 'name': metadata.name + '-follower'}) : optional.none()}
  suspended: *skipped
  inProgress: >-
    !related.all(k, cel.bind(w, related[k], has(w.status) && w.status.?observedGeneration.orValue(0) >= w.metadata.generation &&
    w.status.?readyReplicas.orValue(0) >= w.spec.replicas &&
    (w.spec.?updateStrategy.?type.orValue('') == 'OnDelete' || w.status.?updatedReplicas.orValue(0) >= w.spec.replicas) &&
    w.spec.template.spec.containers.exists(c, (c.image + '@').contains(spec.kubernetesConfig.image.split('/').reverse()[0] + '@'))))
  failed: self.?status.?state.orValue('') == 'Failed'
  current: >-
    apiVersion.endsWith('/v1beta1') || status.state == 'Ready' &&
    status.?readyLeaderReplicas.orValue(0) == spec.?redisLeader.?replicas.orValue(spec.clusterSize) &&
    status.?readyFollowerReplicas.orValue(0) == spec.?redisFollower.?replicas.orValue(spec.clusterSize)
  message: >-
    self.?status.?state.orValue('Ready') == 'Ready' ? 'not every pod is ready with this spec' :
    'state is ' + status.state + status.?reason.optMap(r, ': ' + r).orValue('')
