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
- name: Kyverno lacks a right
  state: Failed
  object:
    apiVersion: policies.kyverno.io/v1
    kind: NamespacedGeneratingPolicy
    metadata: {name: a, generation: 2}
    status: {conditionStatus: {ready: false, conditions: [{type: RBACPermissionsGranted, status: 'False'}]}}
- name: ready
  state: Available
  object:
    apiVersion: kyverno.io/v1
    kind: ClusterPolicy
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}]}
- name: not in the webhook yet
  state: NotYet
  object:
    apiVersion: kyverno.io/v1
    kind: ClusterPolicy
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: Failed}]}
- name: ready in an older release
  state: Available
  object: {apiVersion: kyverno.io/v1, kind: Policy, metadata: {name: a, generation: 2}, status: {ready: true}}
- name: a watched resource
  state: Available
  object:
    apiVersion: kyverno.io/v2
    kind: GlobalContextEntry
    metadata: {name: a, generation: 2}
    spec: {kubernetesResource: {resource: pods}}
- name: a call that has been made
  state: Available
  object:
    apiVersion: kyverno.io/v2
    kind: GlobalContextEntry
    metadata: {name: a, generation: 2}
    spec: {apiCall: {urlPath: /version}}
    status: {lastRefreshTime: '2026-01-01T00:00:00Z'}
- name: a call that has not been made
  state: NotYet
  object:
    apiVersion: kyverno.io/v2
    kind: GlobalContextEntry
    metadata: {name: a, generation: 2}
    spec: {apiCall: {urlPath: /version}}
- name: not ready in an older release
  state: NotYet
  object:
    apiVersion: kyverno.io/v2
    kind: GlobalContextEntry
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False'}]}
- name: completed
  state: Available
  object: {apiVersion: kyverno.io/v2, kind: UpdateRequest, metadata: {name: a, generation: 2}, status: {state: Completed}}
- name: to be tried again
  state: NotYet
  object: {apiVersion: kyverno.io/v2, kind: UpdateRequest, metadata: {name: a, generation: 2}, status: {state: Failed}}
- name: no status
  state: Available
  object: {apiVersion: policies.kyverno.io/v1, kind: DeletingPolicy, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: policies.kyverno.io/v1, kind: NamespacedDeletingPolicy, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: policies.kyverno.io/v1, kind: PolicyException, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: kyverno.io/v2, kind: PolicyException, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: reports.kyverno.io/v1, kind: EphemeralReport, metadata: {name: a, generation: 2}}
