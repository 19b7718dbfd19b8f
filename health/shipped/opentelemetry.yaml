# Source: open-telemetry/opentelemetry-operator, apis/ and internal/status/collector.

# Ready=True only means reconciled. The pods are counted in a string, "ready/total", and a sidecar has none.
- apiVersion: opentelemetry.io/v1beta1
  kind: OpenTelemetryCollector
  failed: >-
    status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.?reason.orValue('') == 'ReconcileError')
  current: >-
    status.?conditions.orValue([]).all(c, c.type != 'Ready' || c.status == 'True') &&
    (spec.?mode.orValue('') == 'sidecar' ||
    cel.bind(n, status.scale.statusReplicas.split('/'), n[0] == n[1] && (n[1] != '0' || spec.?replicas.orValue(1) == 0)))
  message: >-
    (status.?conditions.orValue([]).filter(c, c.status == 'False').map(c, c.?message.orValue(c.type + ' is False')) +
    [status.?scale.?statusReplicas.orValue('no') + ' pods ready'])[0]

# Its status only ever lists upgrades that are held back.
- {apiVersion: opentelemetry.io/v1alpha1, kind: Instrumentation, current: 'true'}
