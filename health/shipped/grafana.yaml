# Source: grafana/grafana-operator, api/v1beta1 and controllers/.

# Progress is a stage and that stage's result. Complete means that the Deployment was written, not that its pods are ready.
- apiVersion: grafana.integreatly.org/v1beta1
  kind: Grafana
  suspended: &suspend self.?spec.?suspend.orValue(false)
  current: >-
    status.stage == 'complete' && status.stageStatus == 'success' &&
    status.?conditions.orValue([]).all(c, c.type != 'GrafanaReady' || c.status == 'True' &&
    (!has(c.observedGeneration) || c.observedGeneration >= metadata.?generation.orValue(0)))
  message: >-
    status.stageStatus == 'success' ? '' : 'stage ' + status.stage + ': ' + status.?lastMessage.orValue(status.stageStatus)

# Each other kind has its own condition, such as DashboardSynchronized. ApplyFailed passes while Grafana starts.
- apiVersion: grafana.integreatly.org/v1beta1
  suspended: *suspend
  failed: >-
    status.conditions.exists(c, c.type in ['InvalidSpec', 'NotificationPolicyLoopDetected'] && c.status == 'True' &&
    (!has(c.observedGeneration) || c.observedGeneration >= metadata.?generation.orValue(0)))
  current: >-
    status.conditions.exists(c, c.type.endsWith('Synchronized') && c.status == 'True' &&
    (!has(c.observedGeneration) || c.observedGeneration >= metadata.?generation.orValue(0))) &&
    !status.conditions.exists(c, c.type.startsWith('NoMatching') && c.status == 'True')
  message: >-
    (status.conditions.filter(c, c.type.matches('^NoMatching|LoopDetected$') && c.status == 'True').map(c,
    c.type + ' is ' + c.status + (has(c.message) ? ': ' + c.message : '')) + [''])[0]

# The policy that selects a route reports on it. The route itself gets a status only when it is invalid.
- apiVersion: grafana.integreatly.org/v1beta1
  kind: GrafanaNotificationPolicyRoute
  failed: >-
    self.?status.?conditions.orValue([]).exists(c, c.type == 'InvalidSpec' && c.status == 'True')
  current: 'true'
