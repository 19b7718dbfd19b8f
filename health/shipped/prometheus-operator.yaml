# Source: prometheus-operator/prometheus-operator, pkg/apis/monitoring/v1/types.go and pkg/operator.

# Available may have the status Degraded, and is False while the first pods start. Generations are on the conditions.
- apiVersion: monitoring.coreos.com/v1
  kind: Prometheus
  suspended: &paused self.?spec.?paused.orValue(false)
  failed: &unreconciled >-
    status.conditions.exists(c, c.type == 'Reconciled' && c.status == 'False' &&
    (!has(c.observedGeneration) || c.observedGeneration >= metadata.?generation.orValue(0)))
  current: &available >-
    ['Available', 'Reconciled'].all(t, status.conditions.exists(c, c.type == t && c.status == 'True' &&
    (!has(c.observedGeneration) || c.observedGeneration >= metadata.?generation.orValue(0)))) &&
    status.?updatedReplicas.orValue(0) >= status.?replicas.orValue(0)
- apiVersion: monitoring.coreos.com/v1alpha1
  kind: PrometheusAgent
  suspended: *paused
  failed: *unreconciled
  current: *available
- {apiVersion: monitoring.coreos.com/v1, kind: Alertmanager, suspended: *paused, failed: *unreconciled, current: *available}
- {apiVersion: monitoring.coreos.com/v1, kind: ThanosRuler, suspended: *paused, failed: *unreconciled, current: *available}

# The status of configuration is optional. Where it is written, each workload that selects the object accepts or rejects it.
- apiVersion: monitoring.coreos.com/v1
  kind: ServiceMonitor
  failed: &rejected >-
    self.?status.?bindings.orValue([]).exists(b, b.?conditions.orValue([]).exists(c, c.type == 'Accepted' && c.status == 'False' &&
    (!has(c.observedGeneration) || c.observedGeneration >= metadata.?generation.orValue(0))))
  current: &accepted >-
    self.?status.?bindings.orValue([]).all(b, b.?conditions.orValue([]).all(c, c.type != 'Accepted' || c.status == 'True' &&
    (!has(c.observedGeneration) || c.observedGeneration >= metadata.?generation.orValue(0))))
  message: &who >-
    (status.bindings.map(b, b.?conditions.orValue([]).filter(c, c.status != 'True').map(c,
    'not accepted by ' + b.name + ': ' + c.?message.orValue(c.?reason.orValue('')))).flatten() +
    ['the latest generation has not been accepted yet'])[0]
- {apiVersion: monitoring.coreos.com/v1, kind: PodMonitor, failed: *rejected, current: *accepted, message: *who}
- {apiVersion: monitoring.coreos.com/v1, kind: Probe, failed: *rejected, current: *accepted, message: *who}
- {apiVersion: monitoring.coreos.com/v1, kind: PrometheusRule, failed: *rejected, current: *accepted, message: *who}
- {apiVersion: monitoring.coreos.com/v1alpha1, kind: ScrapeConfig, failed: *rejected, current: *accepted, message: *who}
- {apiVersion: monitoring.coreos.com/v1alpha1, kind: AlertmanagerConfig, failed: *rejected, current: *accepted, message: *who}
