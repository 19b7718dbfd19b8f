# Source: kedacore/keda, apis, controllers, pkg/eventemitter and pkg/scaling/executor; kedacore/http-add-on, operator.

# Active=False only means idle. The reason ScaledObjectCheckFailed also covers an event source that is not up yet,
# so the message has to tell a rejected spec from that.
- apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  suspended: >-
    metadata.?annotations[?'autoscaling.keda.sh/paused-replicas'].hasValue() ||
    !(metadata.?annotations[?'autoscaling.keda.sh/paused'].orValue('false').lowerAscii() in ['false', 'f', '0']) ||
    self.?status.?conditions.orValue([]).exists(c, c.type == 'Paused' && c.status == 'True')
  failed: &rejected >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'False' && c.?message.orValue('').contains("doesn't have correct"))
  current: &scaling >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'Fallback' && c.status == 'True' ||
    c.type == 'HPAActive' && c.status == 'False' && c.?reason.orValue('') != 'ScalingDisabled')
  message: >-
    (status.conditions.filter(c, c.type in ['Ready', 'HPAActive'] && c.status != 'True' ||
    c.type == 'Fallback' && c.status == 'True').map(c,
    c.type + ' is ' + c.status + (has(c.message) ? ': ' + c.message : '')) + [''])[0]
- apiVersion: keda.sh/v1alpha1
  kind: ScaledJob
  suspended: >-
    !(metadata.?annotations[?'autoscaling.keda.sh/paused'].orValue('false').lowerAscii() in ['false', 'f', '0']) ||
    self.?status.?conditions.orValue([]).exists(c, c.type == 'Paused' && c.status == 'True')
  failed: *rejected
  current: *scaling

# The status only lists the objects that use them.
- {apiVersion: keda.sh/v1alpha1, kind: TriggerAuthentication, current: 'true'}
- {apiVersion: keda.sh/v1alpha1, kind: ClusterTriggerAuthentication, current: 'true'}

# For an event source, Active is the only condition. False means that sending failed and has stopped.
- apiVersion: eventing.keda.sh/v1alpha1
  failed: >-
    status.conditions.exists(c, c.type == 'Active' && c.status == 'False')
  current: >-
    status.conditions.exists(c, c.type == 'Active' && c.status == 'True')

# Ready says that the add-on has taken the object in, not that its ScaledObject works.
- apiVersion: http.keda.sh/v1alpha1
  failed: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'False' && c.?reason.orValue('') == 'CreateError')
  current: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
