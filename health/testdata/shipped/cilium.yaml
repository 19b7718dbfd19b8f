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
- name: counted
  state: Available
  object:
    apiVersion: cilium.io/v2
    kind: CiliumLoadBalancerIPPool
    metadata: {name: a, generation: 2}
    status:
      conditions:
      - {type: cilium.io/PoolConflict, status: 'False', observedGeneration: 1}
      - {type: cilium.io/IPsTotal, status: Unknown, observedGeneration: 2}
- name: counted for an earlier spec
  state: NotYet
  object:
    apiVersion: cilium.io/v2
    kind: CiliumLoadBalancerIPPool
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: cilium.io/IPsTotal, status: Unknown, observedGeneration: 1}]}
- name: still overlapping
  state: Failed
  object:
    apiVersion: cilium.io/v2alpha1
    kind: CiliumLoadBalancerIPPool
    metadata: {name: a, generation: 2}
    status:
      conditions:
      - {type: io.cilium/conflict, status: 'True', observedGeneration: 1}
      - {type: io.cilium/ips-total, status: Unknown, observedGeneration: 2}
- name: no status
  state: Available
  object: {apiVersion: cilium.io/v2alpha1, kind: CiliumL2AnnouncementPolicy, metadata: {name: a, generation: 2}}
- name: a bad selector
  state: Failed
  object:
    apiVersion: cilium.io/v2alpha1
    kind: CiliumL2AnnouncementPolicy
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: io.cilium/bad-node-selector, status: 'True', observedGeneration: 2}]}
- name: mended long ago
  state: Available
  object:
    apiVersion: cilium.io/v2alpha1
    kind: CiliumL2AnnouncementPolicy
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: io.cilium/bad-interface-regex, status: 'False', observedGeneration: 1}]}
- name: no problem
  state: Available
  object:
    apiVersion: cilium.io/v2
    kind: CiliumBGPClusterConfig
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: cilium.io/NoMatchingNode, status: 'False', observedGeneration: 2}]}
- name: no problem with an earlier spec
  state: NotYet
  object:
    apiVersion: cilium.io/v2
    kind: CiliumBGPClusterConfig
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: cilium.io/NoMatchingNode, status: 'False', observedGeneration: 1}]}
- name: no Secret yet
  state: NotYet
  object:
    apiVersion: cilium.io/v2
    kind: CiliumBGPPeerConfig
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: cilium.io/MissingAuthSecret, status: 'True', observedGeneration: 2}]}
- name: accepted
  state: Available
  object:
    apiVersion: cilium.io/v2alpha1
    kind: CiliumGatewayClassConfig
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Accepted, status: 'True'}]}
