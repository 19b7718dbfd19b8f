# Source: kubernetes/autoscaler, vertical-pod-autoscaler/pkg/apis/autoscaling.k8s.io/v1/types.go.

# The conditions have names of their own. An unsupported configuration never gets a recommendation.
- apiVersion: autoscaling.k8s.io/v1
  kind: VerticalPodAutoscaler
  failed: >-
    status.conditions.exists(c, c.type == 'ConfigUnsupported' && c.status == 'True')
  current: >-
    status.conditions.exists(c, c.type == 'RecommendationProvided' && c.status == 'True')
  message: >-
    (status.conditions.filter(c, c.type in ['ConfigUnsupported', 'NoPodsMatched', 'FetchingHistory'] && c.status == 'True').map(c,
    c.type + ' is ' + c.status + (has(c.message) ? ': ' + c.message : '')) + ['no recommendation yet'])[0]
