- name: read
  state: Available
  object:
    apiVersion: externaldns.k8s.io/v1alpha1
    kind: DNSEndpoint
    metadata: {name: a, generation: 2}
    status: {observedGeneration: 2}
- name: an earlier spec was read
  state: NotYet
  object:
    apiVersion: externaldns.k8s.io/v1alpha1
    kind: DNSEndpoint
    metadata: {name: a, generation: 2}
    status: {observedGeneration: 1}
- name: no status
  state: NotYet
  object: {apiVersion: externaldns.k8s.io/v1alpha1, kind: DNSEndpoint, metadata: {name: a, generation: 2}}
