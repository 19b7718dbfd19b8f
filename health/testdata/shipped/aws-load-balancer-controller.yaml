- name: bound
  state: Available
  object:
    apiVersion: elbv2.k8s.aws/v1beta1
    kind: TargetGroupBinding
    metadata: {name: a, generation: 2}
    status: {observedGeneration: 2}
- name: no status
  state: NotYet
  object: {apiVersion: elbv2.k8s.aws/v1beta1, kind: TargetGroupBinding, metadata: {name: a, generation: 2}}
- name: accepted
  state: Available
  object:
    apiVersion: gateway.k8s.aws/v1beta1
    kind: ListenerRuleConfiguration
    metadata: {name: a, generation: 2}
    status: {observedGeneration: 2, accepted: true}
- name: its Secret is missing
  state: NotYet
  object:
    apiVersion: gateway.k8s.aws/v1beta1
    kind: ListenerRuleConfiguration
    metadata: {name: a, generation: 2}
    status: {observedGeneration: 2, accepted: false, message: no Secret}
- name: deployed
  state: Available
  object:
    apiVersion: aga.k8s.aws/v1beta1
    kind: GlobalAccelerator
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}]}
- name: being deployed
  state: NotYet
  object:
    apiVersion: aga.k8s.aws/v1beta1
    kind: GlobalAccelerator
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: Unknown}]}
- name: an error
  state: Failed
  object:
    apiVersion: aga.k8s.aws/v1beta1
    kind: GlobalAccelerator
    metadata: {name: a, generation: 2}
    status: {status: DEPLOYED, conditions: [{type: Ready, status: 'False'}]}
- name: no status
  state: Available
  object: {apiVersion: elbv2.k8s.aws/v1beta1, kind: IngressClassParams, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: elbv2.k8s.aws/v1beta1, kind: ALBTargetControlConfig, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: gateway.k8s.aws/v1beta1, kind: LoadBalancerConfiguration, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: gateway.k8s.aws/v1beta1, kind: TargetGroupConfiguration, metadata: {name: a, generation: 2}}
