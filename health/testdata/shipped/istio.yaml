- name: no status
  state: Available
  object: {apiVersion: networking.istio.io/v1, kind: VirtualService, metadata: {name: a, generation: 2}}
- name: a warning
  state: Available
  object:
    apiVersion: networking.istio.io/v1
    kind: VirtualService
    metadata: {name: a, generation: 2}
    status: {validationMessages: [{level: WARNING}]}
- name: an error
  state: Failed
  object:
    apiVersion: networking.istio.io/v1
    kind: VirtualService
    metadata: {name: a, generation: 2}
    status: {validationMessages: [{level: ERROR, type: {code: IST0101}}]}
- name: a condition is False
  state: NotYet
  object:
    apiVersion: networking.istio.io/v1
    kind: WorkloadEntry
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Healthy, status: 'False'}]}
- name: no status
  state: Available
  object: {apiVersion: security.istio.io/v1, kind: AuthorizationPolicy, metadata: {name: a, generation: 2}}
- name: an error
  state: Failed
  object:
    apiVersion: security.istio.io/v1
    kind: AuthorizationPolicy
    metadata: {name: a, generation: 2}
    status: {validationMessages: [{level: ERROR}]}
- name: no status
  state: Available
  object: {apiVersion: telemetry.istio.io/v1, kind: Telemetry, metadata: {name: a, generation: 2}}
- name: an error
  state: Failed
  object:
    apiVersion: telemetry.istio.io/v1
    kind: Telemetry
    metadata: {name: a, generation: 2}
    status: {validationMessages: [{level: ERROR}]}
- name: no status
  state: Available
  object: {apiVersion: extensions.istio.io/v1alpha1, kind: WasmPlugin, metadata: {name: a, generation: 2}}
- name: an error
  state: Failed
  object:
    apiVersion: extensions.istio.io/v1alpha1
    kind: WasmPlugin
    metadata: {name: a, generation: 2}
    status: {validationMessages: [{level: ERROR}]}
- name: meant for a gateway
  state: Available
  object:
    apiVersion: security.istio.io/v1
    kind: AuthorizationPolicy
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: ZtunnelAccepted, status: 'False', observedGeneration: '2'}]}
- name: accepted for an earlier spec
  state: NotYet
  object:
    apiVersion: security.istio.io/v1
    kind: AuthorizationPolicy
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: WaypointAccepted, status: 'True', observedGeneration: '1'}]}
- name: a condition is left behind
  state: Available
  object:
    apiVersion: security.istio.io/v1
    kind: AuthorizationPolicy
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: WaypointAccepted, status: 'False', observedGeneration: '1'}, {type: ZtunnelAccepted, status: 'True', observedGeneration: '2'}]}
- name: findings about an earlier spec
  state: NotYet
  object: {apiVersion: networking.istio.io/v1, kind: VirtualService, metadata: {name: a, generation: 2}, status: {observedGeneration: '1', validationMessages: [{level: ERROR}]}}
- name: a generation left behind with the last finding
  state: Available
  object: {apiVersion: networking.istio.io/v1, kind: VirtualService, metadata: {name: a, generation: 2}, status: {observedGeneration: '1'}}
