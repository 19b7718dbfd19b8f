- name: ready
  state: Available
  object:
    apiVersion: redis.redis.opstreelabs.in/v1beta2
    kind: Redis
    metadata: {name: a, generation: 2}
    spec: {kubernetesConfig: {image: 'opstree/redis:v7'}}
  related:
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a, generation: 1}, spec: {replicas: 1, template: {spec: {containers: [{image: 'mirror/redis:v7'}]}}}, status: {observedGeneration: 1, replicas: 1, readyReplicas: 1, updatedReplicas: 1}}
- name: judged alone
  state: Available
  object:
    apiVersion: redis.redis.opstreelabs.in/v1beta2
    kind: Redis
    metadata: {name: a, generation: 2}
    spec: {kubernetesConfig: {image: 'opstree/redis:v7'}}
- name: not made yet
  state: NotYet
  object:
    apiVersion: redis.redis.opstreelabs.in/v1beta2
    kind: Redis
    metadata: {name: a, generation: 2}
    spec: {kubernetesConfig: {image: 'opstree/redis:v7'}}
  related: []
- name: the old image
  state: NotYet
  object:
    apiVersion: redis.redis.opstreelabs.in/v1beta2
    kind: Redis
    metadata: {name: a, generation: 2}
    spec: {kubernetesConfig: {image: 'opstree/redis:v7'}}
  related:
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a, generation: 1}, spec: {replicas: 1, template: {spec: {containers: [{image: 'mirror/redis:v6'}]}}}, status: {observedGeneration: 1, replicas: 1, readyReplicas: 1, updatedReplicas: 1}}
- name: updates are left to a person
  state: Available
  object:
    apiVersion: redis.redis.opstreelabs.in/v1beta2
    kind: Redis
    metadata: {name: a, generation: 2}
    spec: {kubernetesConfig: {image: 'opstree/redis:v7'}}
  related:
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a, generation: 1}, spec: {replicas: 1, updateStrategy: {type: OnDelete}, template: {spec: {containers: [{image: 'mirror/redis:v7'}]}}}, status: {observedGeneration: 1, replicas: 1, readyReplicas: 1, updatedReplicas: 0}}
- name: skipped
  state: Suspended
  object:
    apiVersion: redis.redis.opstreelabs.in/v1beta2
    kind: Redis
    metadata: {name: a, generation: 2, annotations: {redis.opstreelabs.in/skip-reconcile: 'true'}}
- name: ready
  state: Available
  object:
    apiVersion: redis.redis.opstreelabs.in/v1beta2
    kind: RedisReplication
    metadata: {name: a, generation: 2}
    spec: {kubernetesConfig: {image: 'opstree/redis:v7'}, clusterSize: 2}
    status: {masterNode: a-0}
  related:
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a, generation: 1}, spec: {replicas: 2, template: {spec: {containers: [{image: 'mirror/redis:v7'}]}}}, status: {observedGeneration: 1, replicas: 2, readyReplicas: 2, updatedReplicas: 2}}
- name: the old size
  state: NotYet
  object:
    apiVersion: redis.redis.opstreelabs.in/v1beta2
    kind: RedisReplication
    metadata: {name: a, generation: 2}
    spec: {kubernetesConfig: {image: 'opstree/redis:v7'}, clusterSize: 2}
  related:
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a, generation: 1}, spec: {replicas: 1, template: {spec: {containers: [{image: 'mirror/redis:v7'}]}}}, status: {observedGeneration: 1, replicas: 1, readyReplicas: 1, updatedReplicas: 1}}
- name: its sentinel is starting
  state: NotYet
  object:
    apiVersion: redis.redis.opstreelabs.in/v1beta2
    kind: RedisReplication
    metadata: {name: a, generation: 2}
    spec: {kubernetesConfig: {image: 'opstree/redis:v7'}, clusterSize: 2, sentinel: {size: 1}}
  related:
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a, generation: 1}, spec: {replicas: 2, template: {spec: {containers: [{image: 'mirror/redis:v7'}]}}}, status: {observedGeneration: 1, replicas: 2, readyReplicas: 2, updatedReplicas: 2}}
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a-s, generation: 1}, spec: {replicas: 1}, status: {observedGeneration: 1, replicas: 1, readyReplicas: 0, updatedReplicas: 1}}
- name: ready
  state: Available
  object:
    apiVersion: redis.redis.opstreelabs.in/v1beta2
    kind: RedisSentinel
    metadata: {name: a, generation: 2}
    spec: {kubernetesConfig: {image: 'opstree/redis:v7'}, clusterSize: 2}
  related:
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a-sentinel, generation: 1}, spec: {replicas: 2, template: {spec: {containers: [{image: 'mirror/redis:v7'}]}}}, status: {observedGeneration: 1, replicas: 2, readyReplicas: 2, updatedReplicas: 2}}
- name: ready
  state: Available
  object:
    apiVersion: redis.redis.opstreelabs.in/v1beta2
    kind: RedisCluster
    metadata: {name: a, generation: 2}
    spec: {kubernetesConfig: {image: 'opstree/redis:v7'}, clusterSize: 3}
    status: {state: Ready, readyLeaderReplicas: 3, readyFollowerReplicas: 3}
  related:
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a-leader, generation: 1}, spec: {replicas: 3, template: {spec: {containers: [{image: 'mirror/redis:v7'}]}}}, status: {observedGeneration: 1, replicas: 3, readyReplicas: 3, updatedReplicas: 3}}
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a-follower, generation: 1}, spec: {replicas: 3, template: {spec: {containers: [{image: 'mirror/redis:v7'}]}}}, status: {observedGeneration: 1, replicas: 3, readyReplicas: 3, updatedReplicas: 3}}
- name: no followers wanted
  state: Available
  object:
    apiVersion: redis.redis.opstreelabs.in/v1beta2
    kind: RedisCluster
    metadata: {name: a, generation: 2}
    spec: {kubernetesConfig: {image: 'opstree/redis:v7'}, clusterSize: 3, redisFollower: {replicas: 0}}
    status: {state: Ready, readyLeaderReplicas: 3}
  related:
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a-leader, generation: 1}, spec: {replicas: 3, template: {spec: {containers: [{image: 'mirror/redis:v7'}]}}}, status: {observedGeneration: 1, replicas: 3, readyReplicas: 3, updatedReplicas: 3}}
- name: the old size
  state: NotYet
  object:
    apiVersion: redis.redis.opstreelabs.in/v1beta2
    kind: RedisCluster
    metadata: {name: a, generation: 2}
    spec: {clusterSize: 4}
    status: {state: Ready, readyLeaderReplicas: 3, readyFollowerReplicas: 3}
- name: a pod is restarting
  state: NotYet
  object:
    apiVersion: redis.redis.opstreelabs.in/v1beta2
    kind: RedisCluster
    metadata: {name: a, generation: 2}
    spec: {kubernetesConfig: {image: 'opstree/redis:v7'}, clusterSize: 3}
    status: {state: Failed}
  related:
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a-leader, generation: 1}, spec: {replicas: 3, template: {spec: {containers: [{image: 'mirror/redis:v7'}]}}}, status: {observedGeneration: 1, replicas: 3, readyReplicas: 2, updatedReplicas: 3}}
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a-follower, generation: 1}, spec: {replicas: 3, template: {spec: {containers: [{image: 'mirror/redis:v7'}]}}}, status: {observedGeneration: 1, replicas: 3, readyReplicas: 3, updatedReplicas: 3}}
- name: failed with every pod ready
  state: Failed
  object:
    apiVersion: redis.redis.opstreelabs.in/v1beta2
    kind: RedisCluster
    metadata: {name: a, generation: 2}
    spec: {kubernetesConfig: {image: 'opstree/redis:v7'}, clusterSize: 3}
    status: {state: Failed}
  related:
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a-leader, generation: 1}, spec: {replicas: 3, template: {spec: {containers: [{image: 'mirror/redis:v7'}]}}}, status: {observedGeneration: 1, replicas: 3, readyReplicas: 3, updatedReplicas: 3}}
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a-follower, generation: 1}, spec: {replicas: 3, template: {spec: {containers: [{image: 'mirror/redis:v7'}]}}}, status: {observedGeneration: 1, replicas: 3, readyReplicas: 3, updatedReplicas: 3}}
- name: an older operator
  state: Available
  object:
    apiVersion: redis.redis.opstreelabs.in/v1beta1
    kind: RedisCluster
    metadata: {name: a, generation: 2}
    spec: {kubernetesConfig: {image: 'opstree/redis:v7'}, clusterSize: 3}
  related:
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a-leader, generation: 1}, spec: {replicas: 3, template: {spec: {containers: [{image: 'mirror/redis:v7'}]}}}, status: {observedGeneration: 1, replicas: 3, readyReplicas: 3, updatedReplicas: 3}}
    - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a-follower, generation: 1}, spec: {replicas: 3, template: {spec: {containers: [{image: 'mirror/redis:v7'}]}}}, status: {observedGeneration: 1, replicas: 3, readyReplicas: 3, updatedReplicas: 3}}
