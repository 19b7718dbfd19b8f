# Source: kyverno/kyverno, config/crds, pkg/controllers (policystatus, webhook, cleanup, deleting), pkg/globalcontext
# and pkg/background.

# These policies keep their readiness and conditions under conditionStatus. Missing rights need a person.
- apiVersion: policies.kyverno.io/v1
  failed: >-
    status.conditionStatus.?conditions.orValue([]).exists(c, c.type == 'RBACPermissionsGranted' && c.status == 'False')
  current: status.conditionStatus.?ready.orValue(false)
  message: >-
    (status.conditionStatus.?conditions.orValue([]).filter(c, c.status != 'True').map(c,
    c.type + ' is ' + c.status + ': ' + c.?message.orValue('')) + ['not ready yet'])[0]

# The reason is Failed until the webhook has the policy. Older releases write the flag "ready".
- apiVersion: kyverno.io/v1
  kind: ClusterPolicy
  current: &ready >-
    status.?conditions.orValue([]).exists(c, c.type == 'Ready') ?
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') : status.?ready.orValue(false)
- {apiVersion: kyverno.io/v1, kind: Policy, current: *ready}

# Only older releases write Ready. Newer ones record the time of an API call, and nothing for a watched resource.
- apiVersion: kyverno.io/v2
  kind: GlobalContextEntry
  current: >-
    self.?status.?conditions.orValue([]).exists(c, c.type == 'Ready') ?
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') :
    !self.?spec.?apiCall.hasValue() || size(status.lastRefreshTime) > 0

# A failed request is tried again, and then deleted.
- {apiVersion: kyverno.io/v2, kind: UpdateRequest, current: "status.state in ['Completed', 'Skip']"}

# These get a status only when their schedule first fires.
- {apiVersion: kyverno.io/v2, kind: CleanupPolicy, current: 'true'}
- {apiVersion: kyverno.io/v2, kind: ClusterCleanupPolicy, current: 'true'}
- {apiVersion: policies.kyverno.io/v1, kind: DeletingPolicy, current: 'true'}
- {apiVersion: policies.kyverno.io/v1, kind: NamespacedDeletingPolicy, current: 'true'}

# These have no status.
- {apiVersion: kyverno.io/v2, kind: PolicyException, current: 'true'}
- {apiVersion: policies.kyverno.io/v1, kind: PolicyException, current: 'true'}
- {apiVersion: reports.kyverno.io/v1, current: 'true'}
