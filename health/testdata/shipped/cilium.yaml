- name: no status
  state: Available
  object: {apiVersion: cilium.io/v2, kind: CiliumNetworkPolicy, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: cilium.io/v2, kind: CiliumClusterwideNetworkPolicy, metadata: {name: a, generation: 2}}
- name: valid
  state: Available
  object:
    apiVersion: cilium.io/v2
    kind: CiliumNetworkPolicy
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Valid, status: 'True'}]}
- name: valid
  state: Available
  object:
    apiVersion: cilium.io/v2
    kind: CiliumClusterwideNetworkPolicy
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Valid, status: 'True'}]}
- name: rejected
  state: Failed
  object:
    apiVersion: cilium.io/v2
    kind: CiliumNetworkPolicy
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Valid, status: 'False'}]}
- name: rejected
  state: Failed
  object:
    apiVersion: cilium.io/v2
    kind: CiliumClusterwideNetworkPolicy
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Valid, status: 'False'}]}
