# Source: mongodb/mongodb-kubernetes-operator, api/v1 and controllers/replica_set_controller.go.

# The status has no generation, so its version and member count are compared with the spec. Older operators write no version.
- apiVersion: mongodbcommunity.mongodb.com/v1
  kind: MongoDBCommunity
  owned: true
  related: >-
    {'members': {'apiVersion': 'apps/v1', 'kind': 'StatefulSet', 'name': metadata.name}}
  failed: status.phase == 'Failed'
  current: >-
    status.phase == 'Running' && (!has(status.version) || status.?version == spec.?version) &&
    status.currentMongoDBMembers == spec.?members.orValue(0) &&
    related.all(k, cel.bind(w, related[k], has(w.status) && w.status.?observedGeneration.orValue(0) >= w.metadata.generation &&
    [w.status.?readyReplicas, w.status.?updatedReplicas].all(n, n.orValue(0) >= w.spec.replicas)))
  message: >-
    status.phase == 'Running' ? 'phase is Running, but not every member is ready with this spec' : ''
