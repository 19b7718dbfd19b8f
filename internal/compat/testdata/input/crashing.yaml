apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: default, uid: db, generation: 1}
spec:
  replicas: 1
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: app, image: db}]}
status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, currentRevision: db-1, updateRevision: db-1}
---
apiVersion: v1
kind: Pod
metadata:
  name: db-0
  namespace: default
  creationTimestamp: "2026-01-01T00:00:00Z"
  labels: {app: db, controller-revision-hash: db-1}
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: db, controller: true}]
spec: {nodeName: node, containers: [{name: app, image: db}]}
status:
  phase: Running
  containerStatuses:
    - name: app
      restartCount: 5
      state: {waiting: {reason: CrashLoopBackOff}}
      lastState: {terminated: {exitCode: 1, reason: Error, startedAt: "2026-01-01T00:05:00Z", finishedAt: "2026-01-01T00:05:01Z"}}
