# Source: kubeflow/spark-operator, api, internal/controller and pkg/util/sparkapplication.go.

# Like a Job, it must complete, unless it is always restarted and so never does. FAILED comes after the last retry.
# A new spec runs it again and the status has no generation, so FAILED is final only for the first spec.
- apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  suspended: &suspended self.?spec.?suspend.orValue(false)
  final: status.applicationState.state == 'FAILED' && metadata.?generation.orValue(0) == 1
  failed: status.applicationState.state == 'FAILED'
  current: >-
    status.applicationState.state == 'COMPLETED' ||
    status.applicationState.state == 'RUNNING' && self.?spec.?restartPolicy.?type.orValue('') == 'Always' &&
    !status.?executorState.orValue({}).exists(pod, status.executorState[pod] == 'PENDING')
  message: >-
    'state is ' + status.applicationState.state + status.applicationState.?errorMessage.optMap(m, ': ' + m).orValue('')

- apiVersion: sparkoperator.k8s.io/v1beta2
  kind: ScheduledSparkApplication
  suspended: *suspended
  failed: status.scheduleState == 'FailedValidation'
  current: status.scheduleState == 'Scheduled'

- {apiVersion: sparkoperator.k8s.io/v1alpha1, kind: SparkConnect, failed: "status.state == 'Failed'", current: "status.state == 'Ready'"}
