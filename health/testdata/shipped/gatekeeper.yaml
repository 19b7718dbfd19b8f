- name: loaded
  state: Available
  object:
    apiVersion: templates.gatekeeper.sh/v1
    kind: ConstraintTemplate
    metadata: {name: a, generation: 2}
    status: {created: true, byPod: [{observedGeneration: 2}]}
- name: one pod is behind
  state: NotYet
  object:
    apiVersion: templates.gatekeeper.sh/v1
    kind: ConstraintTemplate
    metadata: {name: a, generation: 2}
    status: {created: true, byPod: [{observedGeneration: 2}, {observedGeneration: 1}]}
- name: does not compile
  state: Failed
  object:
    apiVersion: templates.gatekeeper.sh/v1
    kind: ConstraintTemplate
    metadata: {name: a, generation: 2}
    status: {created: true, byPod: [{observedGeneration: 2, errors: [{message: parse error}]}]}
- name: enforced, with violations
  state: Available
  object:
    apiVersion: constraints.gatekeeper.sh/v1beta1
    kind: K8sRequiredLabels
    metadata: {name: a, generation: 2}
    status: {totalViolations: 4, byPod: [{observedGeneration: 2, enforced: true}]}
- name: no pod has reported
  state: NotYet
  object:
    apiVersion: constraints.gatekeeper.sh/v1beta1
    kind: K8sRequiredLabels
    metadata: {name: a, generation: 2}
    status: {byPod: []}
- name: rejected
  state: Failed
  object:
    apiVersion: constraints.gatekeeper.sh/v1beta1
    kind: K8sRequiredLabels
    metadata: {name: a, generation: 2}
    status: {byPod: [{observedGeneration: 2, errors: [{message: invalid parameters}]}]}
- name: enforced by the webhook alone
  state: Available
  object:
    apiVersion: constraints.gatekeeper.sh/v1beta1
    kind: K8sRequiredLabels
    metadata: {name: a, generation: 2}
    status: {byPod: [{observedGeneration: 2, enforced: true, errors: [{message: 'cannot generate ValidatingAdmissionPolicyBinding: no API'}]}]}
- name: scoped, with no binding
  state: Failed
  object:
    apiVersion: constraints.gatekeeper.sh/v1beta1
    kind: K8sRequiredLabels
    metadata: {name: a, generation: 2}
    spec: {enforcementAction: scoped}
    status: {byPod: [{observedGeneration: 2, enforced: true, errors: [{message: 'cannot generate ValidatingAdmissionPolicyBinding: no API'}]}]}
- name: enforced
  state: Available
  object:
    apiVersion: mutations.gatekeeper.sh/v1
    kind: Assign
    metadata: {name: a, generation: 2}
    status: {byPod: [{observedGeneration: 2, enforced: true}]}
- name: refused
  state: Failed
  object:
    apiVersion: mutations.gatekeeper.sh/v1
    kind: Assign
    metadata: {name: a, generation: 2}
    status: {byPod: [{observedGeneration: 2, errors: [{message: the location cannot be parsed}]}]}
- name: no status
  state: NotYet
  object: {apiVersion: mutations.gatekeeper.sh/v1, kind: Assign, metadata: {name: a, generation: 2}}
- name: loaded
  state: Available
  object:
    apiVersion: expansion.gatekeeper.sh/v1beta1
    kind: ExpansionTemplate
    metadata: {name: a, generation: 2}
    status: {byPod: [{observedGeneration: 2}]}
- name: with an error in publishing
  state: Available
  object:
    apiVersion: connection.gatekeeper.sh/v1alpha1
    kind: Connection
    metadata: {name: a, generation: 2}
    status: {byPod: [{observedGeneration: 2, errors: [{type: Publish, message: timeout}]}]}
- name: refused
  state: Failed
  object:
    apiVersion: connection.gatekeeper.sh/v1alpha1
    kind: Connection
    metadata: {name: a, generation: 2}
    status: {byPod: [{observedGeneration: 2, connectionErrors: [{type: UpsertConnection, message: no such driver}]}]}
- name: no status
  state: Available
  object: {apiVersion: config.gatekeeper.sh/v1alpha1, kind: Config, metadata: {name: a, generation: 2}}
- name: a pod is behind
  state: NotYet
  object:
    apiVersion: config.gatekeeper.sh/v1alpha1
    kind: Config
    metadata: {name: a, generation: 2}
    status: {byPod: [{observedGeneration: 1}]}
- name: loaded
  state: Available
  object:
    apiVersion: externaldata.gatekeeper.sh/v1beta1
    kind: Provider
    metadata: {name: a, generation: 2}
    status: {byPod: [{observedGeneration: 2, active: true}]}
- name: no status
  state: Available
  object: {apiVersion: syncset.gatekeeper.sh/v1alpha1, kind: SyncSet, metadata: {name: a, generation: 2}}
- name: a report
  state: Available
  object:
    apiVersion: status.gatekeeper.sh/v1beta1
    kind: ConstraintPodStatus
    metadata: {name: a, generation: 2}
    status: {enforced: true}
