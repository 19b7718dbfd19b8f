# Source: kyverno/kyverno, config/crds and pkg/controllers/cleanup.

# These policies keep their readiness and conditions under conditionStatus.
- apiVersion: policies.kyverno.io/v1
  kind: ValidatingPolicy
  current: &ready status.conditionStatus.?ready.orValue(false)
  message: &why >-
    (status.conditionStatus.?conditions.orValue([]).filter(c, c.status != 'True').map(c,
    c.type + ' is ' + c.status + ': ' + c.?message.orValue('')) + ['not ready yet'])[0]
- {apiVersion: policies.kyverno.io/v1, kind: MutatingPolicy, current: *ready, message: *why}
- {apiVersion: policies.kyverno.io/v1, kind: ImageValidatingPolicy, current: *ready, message: *why}

# A cleanup policy gets a status only when its schedule first fires.
- {apiVersion: kyverno.io/v2, kind: CleanupPolicy, current: 'true'}
- {apiVersion: kyverno.io/v2, kind: ClusterCleanupPolicy, current: 'true'}
