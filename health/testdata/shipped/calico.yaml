- name: ready
  state: Available
  object:
    apiVersion: operator.tigera.io/v1
    kind: Installation
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Ready, status: 'True', observedGeneration: 2}
        - {type: Degraded, status: 'False'}
        - {type: Progressing, status: 'False'}
  related: []
- name: waiting for pools
  state: NotYet
  object:
    apiVersion: operator.tigera.io/v1
    kind: Installation
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Degraded, status: 'True', reason: ResourceNotFound, message: no pool yet}]}
- name: invalid
  state: Failed
  object:
    apiVersion: operator.tigera.io/v1
    kind: Installation
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Ready, status: 'True', observedGeneration: 1}
        - {type: Degraded, status: 'True', observedGeneration: 2, reason: InvalidConfigurationError, message: bad MTU}
- name: reported in a TigeraStatus
  state: Available
  object: {apiVersion: operator.tigera.io/v1, kind: Whisker, metadata: {name: a, generation: 2}}
  related:
    - apiVersion: operator.tigera.io/v1
      kind: TigeraStatus
      metadata: {name: whisker}
      status: {conditions: [{type: Available, status: 'True', observedGeneration: 2}]}
- name: reported for an earlier spec
  state: NotYet
  object: {apiVersion: operator.tigera.io/v1, kind: Whisker, metadata: {name: a, generation: 2}}
  related:
    - apiVersion: operator.tigera.io/v1
      kind: TigeraStatus
      metadata: {name: whisker}
      status: {conditions: [{type: Available, status: 'True', observedGeneration: 1}]}
- name: not reported
  state: NotYet
  object: {apiVersion: operator.tigera.io/v1, kind: Whisker, metadata: {name: a, generation: 2}}
  related: []
- name: judged alone
  state: NotYet
  object: {apiVersion: operator.tigera.io/v1, kind: Whisker, metadata: {name: a, generation: 2}}
- name: an old release
  state: Available
  object:
    apiVersion: operator.tigera.io/v1
    kind: APIServer
    metadata: {name: a, generation: 2}
    status: {state: Ready}
- name: rolling, with the earlier state
  state: NotYet
  object:
    apiVersion: operator.tigera.io/v1
    kind: APIServer
    metadata: {name: a, generation: 2}
    status:
      state: Ready
      conditions:
        - {type: Ready, status: 'False'}
        - {type: Progressing, status: 'True', message: a pod is starting}
- name: no status
  state: Available
  object: {apiVersion: operator.tigera.io/v1, kind: ImageSet, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: operator.tigera.io/v1, kind: ManagementCluster, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: operator.tigera.io/v1, kind: Tenant, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: operator.tigera.io/v1, kind: TLSPassThroughRoute, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: operator.tigera.io/v1, kind: TLSTerminatedRoute, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: projectcalico.org/v3, kind: GlobalNetworkPolicy, metadata: {name: a, generation: 2}}
- name: overlapping
  state: Failed
  object:
    apiVersion: projectcalico.org/v3
    kind: IPPool
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Allocatable, status: 'False', reason: CIDROverlap}]}
- name: disabled on purpose
  state: Available
  object:
    apiVersion: projectcalico.org/v3
    kind: IPPool
    metadata: {name: a, generation: 2}
    spec: {disabled: true}
    status: {conditions: [{type: Allocatable, status: 'False', reason: PoolDisabled}]}
- name: just enabled
  state: NotYet
  object:
    apiVersion: projectcalico.org/v3
    kind: IPPool
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Allocatable, status: 'False', reason: PoolDisabled}]}
- name: no status
  state: Available
  object: {apiVersion: crd.projectcalico.org/v1, kind: IPPool, metadata: {name: a, generation: 2}}
