- name: ready, with no node yet
  state: Available
  object:
    apiVersion: karpenter.sh/v1
    kind: NodePool
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: NodeRegistrationHealthy, status: Unknown}
        - {type: Ready, status: 'True', observedGeneration: 2}
- name: ready for an earlier spec
  state: NotYet
  object:
    apiVersion: karpenter.sh/v1
    kind: NodePool
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True', observedGeneration: 1}]}
- name: no status
  state: NotYet
  object: {apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: a, generation: 2}}
- name: waiting for its class
  state: NotYet
  object:
    apiVersion: karpenter.sh/v1
    kind: NodePool
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: NodeClassReady, status: 'False', reason: NodeClassNotFound, message: no class}
        - {type: Ready, status: 'False', reason: UnhealthyDependents}
- name: its nodes do not register
  state: Failed
  object:
    apiVersion: karpenter.sh/v1
    kind: NodePool
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: NodeRegistrationHealthy, status: 'False', observedGeneration: 2, message: no node joined}
        - {type: Ready, status: 'True', observedGeneration: 2}
- name: an earlier spec was invalid
  state: NotYet
  object:
    apiVersion: karpenter.sh/v1
    kind: NodePool
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: ValidationSucceeded, status: 'False', observedGeneration: 1}
        - {type: Ready, status: Unknown, observedGeneration: 2}
- name: no status before v1
  state: Available
  object: {apiVersion: karpenter.sh/v1beta1, kind: NodePool, metadata: {name: a, generation: 2}}
- name: ready, and drifted
  state: Available
  object:
    apiVersion: karpenter.sh/v1
    kind: NodeClaim
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Drifted, status: 'True'}, {type: Ready, status: 'True'}]}
- name: chosen for removal
  state: NotYet
  object:
    apiVersion: karpenter.sh/v1
    kind: NodeClaim
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: DisruptionReason, status: 'True', message: Drifted}, {type: Ready, status: 'True'}]}
- name: ready
  state: Available
  object:
    apiVersion: karpenter.k8s.aws/v1
    kind: EC2NodeClass
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: SubnetsReady, status: 'True'}, {type: Ready, status: 'True'}]}
- name: no subnet matches
  state: Failed
  object:
    apiVersion: karpenter.k8s.aws/v1
    kind: EC2NodeClass
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: SubnetsReady, status: 'False', reason: SubnetsNotFound, message: no match}
        - {type: Ready, status: 'False', reason: UnhealthyDependents}
- name: waiting to validate
  state: NotYet
  object:
    apiVersion: karpenter.k8s.aws/v1
    kind: EC2NodeClass
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: ValidationSucceeded, status: 'False', reason: DependenciesNotReady}
        - {type: Ready, status: 'False', reason: UnhealthyDependents}
- name: resolved, with no conditions
  state: Available
  object:
    apiVersion: karpenter.k8s.aws/v1beta1
    kind: EC2NodeClass
    metadata: {name: a, generation: 2}
    status: {subnets: [{id: s}], securityGroups: [{id: g}], amis: [{id: i}]}
- name: no image yet
  state: NotYet
  object:
    apiVersion: karpenter.k8s.aws/v1beta1
    kind: EC2NodeClass
    metadata: {name: a, generation: 2}
    status: {subnets: [{id: s}], securityGroups: [{id: g}]}
