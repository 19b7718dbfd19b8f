# Source: ray-project/kuberay, ray-operator/apis/ray and ray-operator/controllers/ray.

# "ready" is never taken back, so the head and the workers are checked too. Older operators count only running workers.
- apiVersion: ray.io/v1
  kind: RayCluster
  suspended: &suspended self.?spec.?suspend.orValue(false)
  failed: >-
    status.?state.orValue('') == 'failed' || status.?conditions.orValue([]).exists(c, c.type == 'ReplicaFailure' && c.status == 'True')
  current: >-
    status.?state.orValue('') == 'ready' && !status.?conditions.orValue([]).exists(c, c.type == 'HeadPodReady' && c.status != 'True') &&
    status.?readyWorkerReplicas.orValue(has(status.conditions) ? 0 : status.?availableWorkerReplicas.orValue(0)) >=
    status.?desiredWorkerReplicas.orValue(0)
  message: >-
    string(status.?readyWorkerReplicas.orValue(0)) + ' of ' + string(status.?desiredWorkerReplicas.orValue(0)) + ' workers ready' +
    status.?reason.optMap(r, '; ' + r).orValue('') + status.?conditions.orValue([]).filter(c,
    c.type == 'HeadPodReady' && c.status != 'True' || c.type == 'ReplicaFailure').map(c, '; ' + c.type + ' is ' + c.status + ': ' + c.message).join()

# jobStatus keeps its last value when the submission fails or a deadline passes. No edit restarts a failed job.
# Older operators tell the outcome only in jobStatus.
- apiVersion: ray.io/v1
  kind: RayJob
  suspended: *suspended
  final: status.jobDeploymentStatus == 'Failed'
  failed: >-
    status.jobDeploymentStatus == 'ValidationFailed' ||
    status.jobDeploymentStatus in ['Running', 'Complete'] && status.?jobStatus.orValue('') in ['FAILED', 'STOPPED']
  current: status.jobDeploymentStatus in ['Running', 'Complete'] && status.?jobStatus.orValue('') == 'SUCCEEDED'
  message: >-
    'jobDeploymentStatus is ' + status.jobDeploymentStatus + status.?jobStatus.optMap(s, ', jobStatus is ' + s).orValue('') +
    [?status.?reason, ?status.?message].map(m, ': ' + m).join()

# Ready holds while the old cluster or the old applications serve. Older operators write serviceStatus and no conditions.
# An invalid spec does not advance observedGeneration.
- apiVersion: ray.io/v1
  kind: RayService
  suspended: *suspended
  failedWhileStale: status.conditions.exists(c, c.?reason.orValue('') == 'ValidationFailed')
  failed: >-
    status.?conditions.orValue([]).exists(c, c.?reason.orValue('') in ['ValidationFailed', 'InitializingTimeout']) ||
    cel.bind(apps, (status.?pendingServiceStatus.?rayClusterName.hasValue() ? status.?pendingServiceStatus : status.?activeServiceStatus)
    .?applicationStatuses.orValue({}), apps.exists(a, apps[a].?status.orValue('') == 'DEPLOY_FAILED'))
  current: >-
    (has(status.conditions) ? status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') : status.serviceStatus == 'Running') &&
    !status.?conditions.orValue([]).exists(c, c.type in ['UpgradeInProgress', 'RollbackInProgress'] && c.status == 'True') &&
    !status.?pendingServiceStatus.?rayClusterName.hasValue() &&
    cel.bind(apps, status.?activeServiceStatus.?applicationStatuses.orValue({}), apps.all(a, apps[a].status == 'RUNNING'))
  message: >-
    (status.?conditions.orValue([]).filter(c, c.type == 'Ready' && c.status == 'False').map(c, c.?message.orValue(c.reason)) +
    [?status.?pendingServiceStatus.?rayClusterName.optMap(name, 'the cluster ' + name + ' is pending')] +
    [?status.?pendingServiceStatus.?applicationStatuses, ?status.?activeServiceStatus.?applicationStatuses].map(apps,
    apps.filter(a, apps[a].status != 'RUNNING').map(a, 'application ' + a + ' is ' + apps[a].status +
    apps[a].?message.optMap(m, ': ' + m).orValue('')).sort()).flatten()).join('; ')

# Its status holds only the time of the last run.
- {apiVersion: ray.io/v1, kind: RayCronJob, suspended: *suspended, current: 'true'}
