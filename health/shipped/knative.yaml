# Source: knative/serving, knative/eventing and knative/operator, pkg/apis (the lifecycle files) and pkg/reconciler.

# Ready is Unknown during work and False on failure, whatever the reason. Active=False only means scaled to zero.
# An unschedulable pod also makes Ready False, though a node may be on its way. Only a Revision names that as its reason:
# its owners repeat the scheduler's message.
- apiVersion: serving.knative.dev/v1
  inProgress: >-
    status.conditions.exists(c, c.status == 'False' &&
    (c.?reason.orValue('') == 'Unschedulable' || c.?message.orValue('').contains('nodes are available')))
  failed: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')
  current: &ready >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')

# In eventing, Ready is also False while a broker, a channel or a sink is on its way.
- {apiVersion: eventing.knative.dev/v1, current: *ready}
- {apiVersion: messaging.knative.dev/v1, current: *ready}
- {apiVersion: flows.knative.dev/v1, current: *ready}
- {apiVersion: sources.knative.dev/v1, current: *ready}
- {apiVersion: sinks.knative.dev/v1alpha1, current: *ready}

# A failed install is retried. An upgrade that skips a version is refused.
- apiVersion: operator.knative.dev/v1beta1
  failed: >-
    status.conditions.exists(c, c.type == 'VersionMigrationEligible' && c.status == 'False')
  current: *ready

# Serving's own manifests hold an Image, which only an optional cache gives a status. A claim has none.
- {apiVersion: caching.internal.knative.dev/v1alpha1, kind: Image, current: 'true'}
- {apiVersion: networking.internal.knative.dev/v1alpha1, kind: ClusterDomainClaim, current: 'true'}
