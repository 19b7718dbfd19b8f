- name: programmed
  state: Available
  object:
    apiVersion: configuration.konghq.com/v1
    kind: KongConsumer
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Programmed, status: 'True', reason: Programmed, observedGeneration: 2}]}
- name: pending
  state: NotYet
  object:
    apiVersion: configuration.konghq.com/v1
    kind: KongConsumer
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Programmed, status: 'False', reason: Pending}]}
- name: refused
  state: Failed
  object:
    apiVersion: configuration.konghq.com/v1
    kind: KongConsumer
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Programmed, status: 'False', reason: Invalid}]}
- name: programmed for an earlier spec
  state: NotYet
  object:
    apiVersion: configuration.konghq.com/v1
    kind: KongConsumer
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Programmed, status: 'True', observedGeneration: 1}]}
- name: programmed
  state: Available
  object:
    apiVersion: configuration.konghq.com/v1beta1
    kind: KongConsumerGroup
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Programmed, status: 'True', reason: Programmed, observedGeneration: 2}]}
- name: programmed
  state: Available
  object:
    apiVersion: configuration.konghq.com/v1alpha1
    kind: KongVault
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Programmed, status: 'True', reason: Programmed, observedGeneration: 2}]}
- name: programmed
  state: Available
  object:
    apiVersion: configuration.konghq.com/v1alpha1
    kind: KongCustomEntity
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Programmed, status: 'True', reason: Programmed, observedGeneration: 2}]}
- name: programmed
  state: Available
  object:
    apiVersion: incubator.ingress-controller.konghq.com/v1alpha1
    kind: KongServiceFacade
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Programmed, status: 'True', reason: Programmed, observedGeneration: 2}]}
- name: the default condition
  state: Available
  object:
    apiVersion: configuration.konghq.com/v1
    kind: KongPlugin
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Programmed, status: Unknown, reason: Pending}]}
- name: refused by 2.11
  state: Failed
  object:
    apiVersion: configuration.konghq.com/v1
    kind: KongPlugin
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Programmed, status: 'False', reason: Invalid, observedGeneration: 2}]}
- name: no status
  state: Available
  object: {apiVersion: configuration.konghq.com/v1, kind: KongClusterPlugin, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: configuration.konghq.com/v1, kind: KongIngress, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: configuration.konghq.com/v1alpha1, kind: IngressClassParameters, metadata: {name: a, generation: 2}}
- name: has an address
  state: Available
  object:
    apiVersion: configuration.konghq.com/v1beta1
    kind: TCPIngress
    metadata: {name: a, generation: 2}
    status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}
- name: has an address
  state: Available
  object:
    apiVersion: configuration.konghq.com/v1beta1
    kind: UDPIngress
    metadata: {name: a, generation: 2}
    status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}
- name: no address
  state: NotYet
  object:
    apiVersion: configuration.konghq.com/v1beta1
    kind: UDPIngress
    metadata: {name: a, generation: 2}
    status: {loadBalancer: {}}
- name: unused
  state: Available
  object: {apiVersion: configuration.konghq.com/v1beta1, kind: KongUpstreamPolicy, metadata: {name: a, generation: 2}}
- name: pending
  state: NotYet
  object:
    apiVersion: configuration.konghq.com/v1beta1
    kind: KongUpstreamPolicy
    metadata: {name: a, generation: 2}
    status: {ancestors: [{conditions: [{type: Programmed, status: 'False', reason: Pending}]}]}
- name: in conflict
  state: Failed
  object:
    apiVersion: configuration.konghq.com/v1beta1
    kind: KongUpstreamPolicy
    metadata: {name: a, generation: 2}
    status: {ancestors: [{conditions: [{type: Accepted, status: 'False', reason: Conflicted}]}]}
- name: replaced
  state: Available
  object:
    apiVersion: configuration.konghq.com/v1alpha1
    kind: KongLicense
    metadata: {name: a, generation: 2}
    status: {controllers: [{conditions: [{type: Programmed, status: 'False', reason: ReplacedByNewer}]}]}
- name: not valid
  state: Failed
  object:
    apiVersion: configuration.konghq.com/v1alpha1
    kind: KongLicense
    metadata: {name: a, generation: 2}
    status: {controllers: [{conditions: [{type: LicenseValid, status: 'False'}]}]}
