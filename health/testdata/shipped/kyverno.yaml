- name: ready
  state: Available
  object:
    apiVersion: policies.kyverno.io/v1
    kind: ValidatingPolicy
    metadata: {name: a, generation: 2}
    status: {conditionStatus: {ready: true}}
- name: ready
  state: Available
  object:
    apiVersion: policies.kyverno.io/v1
    kind: MutatingPolicy
    metadata: {name: a, generation: 2}
    status: {conditionStatus: {ready: true}}
- name: ready
  state: Available
  object:
    apiVersion: policies.kyverno.io/v1
    kind: ImageValidatingPolicy
    metadata: {name: a, generation: 2}
    status: {conditionStatus: {ready: true}}
- name: not ready
  state: NotYet
  object:
    apiVersion: policies.kyverno.io/v1
    kind: ValidatingPolicy
    metadata: {name: a, generation: 2}
    status: {conditionStatus: {ready: false, conditions: [{type: WebhookConfigured, status: 'False'}]}}
- name: not ready
  state: NotYet
  object:
    apiVersion: policies.kyverno.io/v1
    kind: MutatingPolicy
    metadata: {name: a, generation: 2}
    status: {conditionStatus: {ready: false, conditions: [{type: WebhookConfigured, status: 'False'}]}}
- name: not ready
  state: NotYet
  object:
    apiVersion: policies.kyverno.io/v1
    kind: ImageValidatingPolicy
    metadata: {name: a, generation: 2}
    status: {conditionStatus: {ready: false, conditions: [{type: WebhookConfigured, status: 'False'}]}}
- name: no status
  state: Available
  object: {apiVersion: kyverno.io/v2, kind: CleanupPolicy, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: kyverno.io/v2, kind: ClusterCleanupPolicy, metadata: {name: a, generation: 2}}
