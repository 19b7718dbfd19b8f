# Source: apache/flink-kubernetes-operator, the packages api.status, reconciler and controller.

# STABLE outlasts a job that keeps restarting, so the job's own state counts. A session cluster has no job.
# A job that is created suspended is never reconciled, and an invalid spec does not advance observedGeneration.
# Before 1.8, the generation is only in the copy of the last reconciled spec. The first release has "success" for a state.
- apiVersion: flink.apache.org/v1beta1
  kind: FlinkDeployment
  suspended: &suspended self.?spec.?job.?state.orValue('') == 'suspended'
  failedWhileStale: &invalid status.error.contains('ValidationException')
  failed: &failed >-
    status.?lifecycleState.orValue('') == 'FAILED' || status.?reconciliationStatus.?state.orValue('') == 'ROLLED_BACK' ||
    status.?jobManagerDeploymentStatus.orValue('') == 'ERROR' || status.?jobStatus.?state.orValue('') == 'FAILED'
  current: &running >-
    status.reconciliationStatus.?state.orValue('DEPLOYED') == 'DEPLOYED' && status.reconciliationStatus.?success.orValue(true) &&
    cel.bind(last, status.reconciliationStatus.?lastReconciledSpec.orValue(''), has(status.observedGeneration) ||
    type(last) != string || !last.contains('"generation":') || last.matches('"generation":' + string(metadata.generation) + '[,}]')) &&
    cel.bind(job, status.?jobStatus.?state.orValue(''), job == 'FINISHED' && self.?spec.?job.hasValue() ||
    status.?jobManagerDeploymentStatus.orValue('READY') == 'READY' && (job == 'RUNNING' || kind == 'FlinkDeployment' && !self.?spec.?job.hasValue()))
  message: &why >-
    [?status.?reconciliationStatus.?state.optMap(s, 'the spec is ' + s), ?status.?jobManagerDeploymentStatus.optMap(s, 'the JobManager is ' + s),
    ?status.?blueGreenState.optMap(s, 'state is ' + s), ?status.?jobStatus.?state.optMap(s, 'the job is ' + s), ?status.?error].join(', ')
- {apiVersion: flink.apache.org/v1beta1, kind: FlinkSessionJob, suspended: *suspended, failedWhileStale: *invalid, failed: *failed, current: *running, message: *why}

# FAILING marks a transition that was given up, while the old side keeps running.
- apiVersion: flink.apache.org/v1beta1
  kind: FlinkBlueGreenDeployment
  suspended: self.?spec.?template.?spec.?job.?state.orValue('') == 'suspended'
  failed: status.?jobStatus.?state.orValue('') in ['FAILING', 'FAILED']
  current: status.blueGreenState.startsWith('ACTIVE_') && status.jobStatus.state in ['RUNNING', 'FINISHED']
  message: *why

# A failed snapshot is tried again up to its backoffLimit, which by default is endless.
- apiVersion: flink.apache.org/v1beta1
  kind: FlinkStateSnapshot
  final: >-
    status.state == 'ABANDONED' ||
    status.state == 'FAILED' && self.?spec.?backoffLimit.orValue(-1) >= 0 && status.?failures.orValue(0) > spec.backoffLimit
  current: status.state == 'COMPLETED'
  message: >-
    'state is ' + status.state + (has(status.error) ? ': ' + status.error : '')
