# Source: open-policy-agent/gatekeeper, apis/status and pkg/controller.

# Each Gatekeeper pod reports apart, under byPod, with its own generation and errors.
- apiVersion: templates.gatekeeper.sh/v1
  kind: ConstraintTemplate
  failed: &errors >-
    self.?status.?byPod.orValue([]).exists(p,
    size(p.?errors.orValue([])) > 0 && p.?observedGeneration.orValue(0) >= metadata.?generation.orValue(0))
  current: >-
    status.?created.orValue(false) && size(status.byPod) > 0 &&
    status.byPod.all(p, p.?observedGeneration.orValue(0) >= metadata.?generation.orValue(0))
  message: &why >-
    (status.byPod.map(p, (p.?connectionErrors.orValue([]) + p.?errors.orValue([])).map(e, e.message)).flatten() +
    ['not every Gatekeeper pod has loaded it yet'])[0]

# Every kind of this group is made from a template, and has the same status. The webhook enforces a constraint even if
# no ValidatingAdmissionPolicyBinding can be made for it, unless the constraint picks its enforcement points.
- apiVersion: constraints.gatekeeper.sh/v1beta1
  failed: >-
    status.byPod.exists(p, p.?observedGeneration.orValue(0) >= metadata.?generation.orValue(0) && p.?errors.orValue([]).exists(e,
    !e.?message.orValue('').startsWith('cannot generate ValidatingAdmissionPolicyBinding') ||
    self.?spec.?enforcementAction.orValue('') == 'scoped'))
  current: &enforced >-
    size(status.byPod) > 0 &&
    status.byPod.all(p, p.?enforced.orValue(false) && p.?observedGeneration.orValue(0) >= metadata.?generation.orValue(0))
  message: *why
- {apiVersion: mutations.gatekeeper.sh/v1, failed: *errors, current: *enforced, message: *why}

- apiVersion: expansion.gatekeeper.sh/v1beta1
  failed: *errors
  current: &loaded >-
    size(status.byPod) > 0 && status.byPod.all(p, p.?observedGeneration.orValue(0) >= metadata.?generation.orValue(0))
  message: *why

# It is active only once something has been published, and an error in publishing is not about the spec.
- apiVersion: connection.gatekeeper.sh/v1alpha1
  failed: >-
    status.byPod.exists(p, p.?observedGeneration.orValue(0) >= metadata.?generation.orValue(0) &&
    (p.?connectionErrors.orValue([]) + p.?errors.orValue([])).exists(e, e.type != 'Publish'))
  current: *loaded
  message: *why

# Older releases write no status for these.
- apiVersion: config.gatekeeper.sh/v1alpha1
  failed: *errors
  current: &loadedIfReported >-
    self.?status.?byPod.orValue([]).all(p, p.?observedGeneration.orValue(0) >= metadata.?generation.orValue(0))
  message: *why
- {apiVersion: externaldata.gatekeeper.sh/v1beta1, failed: *errors, current: *loadedIfReported, message: *why}

# A SyncSet has no status, and that of a pod's report is about another object.
- {apiVersion: syncset.gatekeeper.sh/v1alpha1, current: 'true'}
- {apiVersion: status.gatekeeper.sh/v1beta1, current: 'true'}
