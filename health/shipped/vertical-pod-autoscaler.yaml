# Source: kubernetes/autoscaler, vertical-pod-autoscaler/pkg (apis/autoscaling.k8s.io/v1, recommender/input, recommender/model).

# ConfigUnsupported also covers a target that does not exist yet, and is checked only once a minute, so the message has to
# tell a wrong target from that. A target without pods, such as an idle CronJob, leaves nothing to recommend.
- apiVersion: autoscaling.k8s.io/v1
  kind: VerticalPodAutoscaler
  failed: >-
    status.conditions.exists(c, c.type == 'ConfigUnsupported' && c.status == 'True' && c.?message.orValue('').contains('has a parent'))
  current: >-
    status.conditions.exists(c, c.type in ['RecommendationProvided', 'NoPodsMatched'] && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'ConfigUnsupported' && c.status == 'True')
  message: >-
    (status.conditions.filter(c, c.type in ['ConfigUnsupported', 'FetchingHistory'] && c.status == 'True').map(c,
    c.type + ' is ' + c.status + (has(c.message) ? ': ' + c.message : '')) + ['no recommendation yet'])[0]

# Its status is stored history.
- {apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscalerCheckpoint, current: 'true'}
