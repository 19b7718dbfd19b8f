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
