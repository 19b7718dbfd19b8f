- name: running
  state: Available
  object:
    apiVersion: mongodbcommunity.mongodb.com/v1
    kind: MongoDBCommunity
    metadata: {name: a, generation: 2}
    spec: {members: 3, version: 8.0.4}
    status: {phase: Running, currentMongoDBMembers: 3, version: 8.0.4}
  related:
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a, generation: 1}, spec: {replicas: 3}, status: {observedGeneration: 1, replicas: 3, readyReplicas: 3, updatedReplicas: 3}}
- name: an older operator
  state: Available
  object:
    apiVersion: mongodbcommunity.mongodb.com/v1
    kind: MongoDBCommunity
    metadata: {name: a, generation: 2}
    spec: {members: 3, version: 8.0.4}
    status: {phase: Running, currentMongoDBMembers: 3}
- name: the old version
  state: NotYet
  object:
    apiVersion: mongodbcommunity.mongodb.com/v1
    kind: MongoDBCommunity
    metadata: {name: a, generation: 2}
    spec: {members: 3, version: 8.0.4}
    status: {phase: Running, currentMongoDBMembers: 3, version: 7.0.2}
- name: the old size
  state: NotYet
  object:
    apiVersion: mongodbcommunity.mongodb.com/v1
    kind: MongoDBCommunity
    metadata: {name: a, generation: 2}
    spec: {members: 5}
    status: {phase: Running, currentMongoDBMembers: 3}
- name: a member is down
  state: NotYet
  object:
    apiVersion: mongodbcommunity.mongodb.com/v1
    kind: MongoDBCommunity
    metadata: {name: a, generation: 2}
    spec: {members: 3, version: 8.0.4}
    status: {phase: Running, currentMongoDBMembers: 3}
  related:
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a, generation: 1}, spec: {replicas: 3}, status: {observedGeneration: 1, replicas: 3, readyReplicas: 2, updatedReplicas: 3}}
- name: failed
  state: Failed
  object:
    apiVersion: mongodbcommunity.mongodb.com/v1
    kind: MongoDBCommunity
    metadata: {name: a, generation: 2}
    spec: {members: 3, version: 8.0.4}
    status: {phase: Failed, message: no password}
