# Source: open-policy-agent/gatekeeper, apis/status/v1beta1.

# Each Gatekeeper pod reports apart, under byPod, with its own generation and errors.
- apiVersion: templates.gatekeeper.sh/v1
  kind: ConstraintTemplate
  failed: &errors >-
    status.byPod.exists(p, size(p.?errors.orValue([])) > 0 && p.?observedGeneration.orValue(0) >= metadata.?generation.orValue(0))
  current: >-
    status.?created.orValue(false) && size(status.byPod) > 0 &&
    status.byPod.all(p, p.?observedGeneration.orValue(0) >= metadata.?generation.orValue(0))
  message: &why >-
    (status.byPod.map(p, p.?errors.orValue([]).map(e, e.message)).flatten() + ['not every Gatekeeper pod has loaded it yet'])[0]

# Every kind of this group is made from a template, and has the same status.
- apiVersion: constraints.gatekeeper.sh/v1beta1
  failed: *errors
  current: >-
    size(status.byPod) > 0 &&
    status.byPod.all(p, p.?enforced.orValue(false) && p.?observedGeneration.orValue(0) >= metadata.?generation.orValue(0))
  message: *why
