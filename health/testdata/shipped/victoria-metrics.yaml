- name: operational
  state: Available
  object:
    apiVersion: operator.victoriametrics.com/v1beta1
    kind: VMAgent
    metadata: {name: a, generation: 2}
    status: {updateStatus: operational, observedGeneration: 2}
  related: []
- name: expanding
  state: NotYet
  object:
    apiVersion: operator.victoriametrics.com/v1beta1
    kind: VMAgent
    metadata: {name: a, generation: 2}
    status: {updateStatus: expanding}
- name: failed
  state: Failed
  object:
    apiVersion: operator.victoriametrics.com/v1beta1
    kind: VMAgent
    metadata: {name: a, generation: 2}
    status: {updateStatus: failed, reason: no such Secret}
- name: paused
  state: Suspended
  object:
    apiVersion: operator.victoriametrics.com/v1beta1
    kind: VMAgent
    metadata: {name: a, generation: 2}
    spec: {paused: true}
- name: no status
  state: NotYet
  object: {apiVersion: operator.victoriametrics.com/v1beta1, kind: VMAgent, metadata: {name: a, generation: 2}}
  related: []
- name: an old release, rolled out
  state: Available
  object:
    apiVersion: operator.victoriametrics.com/v1beta1
    kind: VMAgent
    metadata: {name: a, generation: 2}
    status: {replicas: 0}
  related:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: vmagent-a, generation: 3}
      spec: {replicas: 1}
      status: {observedGeneration: 3, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}
- name: an old release, starting
  state: NotYet
  object: {apiVersion: operator.victoriametrics.com/v1beta1, kind: VMAlertmanager, metadata: {name: a, generation: 2}}
  related:
    - apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: vmalertmanager-a, generation: 3}
      spec: {replicas: 1}
      status: {observedGeneration: 3, replicas: 1, updatedReplicas: 1}
- name: the older field
  state: Available
  object:
    apiVersion: operator.victoriametrics.com/v1beta1
    kind: VMCluster
    metadata: {name: a, generation: 2}
    status: {clusterStatus: operational}
- name: never selected
  state: Available
  object: {apiVersion: operator.victoriametrics.com/v1beta1, kind: VMServiceScrape, metadata: {name: a, generation: 2}}
- name: no longer selected
  state: Available
  object:
    apiVersion: operator.victoriametrics.com/v1beta1
    kind: VMServiceScrape
    metadata: {name: a, generation: 2}
    status: {updateStatus: ignored, observedGeneration: 2}
- name: refused by one server
  state: Failed
  object:
    apiVersion: operator.victoriametrics.com/v1beta1
    kind: VMRule
    metadata: {name: a, generation: 2}
    status:
      updateStatus: operational
      conditions:
        - {type: x.m.vmalert.victoriametrics.com/Applied, status: 'True', observedGeneration: 2}
        - {type: z.m.vmalert.victoriametrics.com/Applied, status: 'False', observedGeneration: 2}
- name: refused, in the older field
  state: Failed
  object:
    apiVersion: operator.victoriametrics.com/v1beta1
    kind: VMRule
    metadata: {name: a, generation: 2}
    status: {status: failed, lastSyncError: bad expression}
