- name: no status
  state: Available
  object: {apiVersion: metallb.io/v1beta1, kind: IPAddressPool, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: metallb.io/v1beta2, kind: BGPPeer, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: frrk8s.metallb.io/v1beta1, kind: FRRConfiguration, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: frrk8s.metallb.io/v1beta1, kind: FRRK8sConfiguration, metadata: {name: a, generation: 2}}
- name: valid
  state: Available
  object: {apiVersion: metallb.io/v1beta1, kind: ConfigurationState, metadata: {name: a, generation: 2}, status: {result: Valid}}
- name: invalid
  state: Failed
  object:
    apiVersion: metallb.io/v1beta1
    kind: ConfigurationState
    metadata: {name: a, generation: 2}
    status: {result: Invalid, errorSummary: two pools overlap}
- name: available
  state: Available
  object:
    apiVersion: metallb.io/v1beta1
    kind: MetalLB
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Available, status: 'True'}]}
- name: starting
  state: NotYet
  object:
    apiVersion: metallb.io/v1beta1
    kind: MetalLB
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Available, status: 'False'}, {type: Progressing, status: 'True'}]}
- name: degraded
  state: Failed
  object:
    apiVersion: metallb.io/v1beta1
    kind: MetalLB
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Degraded, status: 'True'}]}
