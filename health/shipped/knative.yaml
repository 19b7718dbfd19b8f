# Source: knative/serving, pkg/apis/serving/v1 (the lifecycle files) and pkg/reconciler/revision.

# Ready is Unknown during work and False on failure, whatever the reason. Active=False only means scaled to zero.
# An unschedulable pod also makes Ready False, though a node may be on its way. Only a Revision names that as its reason:
# its owners repeat the scheduler's message.
- apiVersion: serving.knative.dev/v1
  inProgress: >-
    status.conditions.exists(c, c.status == 'False' &&
    (c.?reason.orValue('') == 'Unschedulable' || c.?message.orValue('').contains('nodes are available')))
  failed: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')
  current: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
