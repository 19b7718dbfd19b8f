# Source: argoproj/argo-events, pkg/apis/events/v1alpha1 and pkg/reconciler.

# There is no Ready condition: all must be True. Deployed says that the workload was created, not that its pods are ready.
# Reasons such as GetEventBusFailed pass while the bus starts, so only a rejected spec is a failure.
- apiVersion: argoproj.io/v1alpha1
  kind: EventBus
  failed: &rejected >-
    status.conditions.exists(c, c.status == 'False' &&
    c.?reason.orValue('') in ['InvalidSpec', 'InvalidEventSource', 'InvalidDependencies', 'InvalidTriggers'])
  current: &allTrue >-
    size(status.conditions) > 0 && status.conditions.all(c, c.status == 'True')
- {apiVersion: argoproj.io/v1alpha1, kind: EventSource, failed: *rejected, current: *allTrue}
- {apiVersion: argoproj.io/v1alpha1, kind: Sensor, failed: *rejected, current: *allTrue}
