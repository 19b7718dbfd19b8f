# Source: argoproj/argo-rollouts, pkg/apis/rollouts/v1alpha1, rollout/, analysis/ and utils/rollout.

# The phase sums up the conditions; before 1.0 there is none, and the counts decide. A canary pause with a duration, and a
# blue-green one with automatic promotion, end by themselves. A change to a referenced workload leaves the generation as it is.
- apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  related: >-
    !self.?spec.?workloadRef.?name.hasValue() ? {} : {'workload': {'name': spec.workloadRef.name,
    'apiVersion': spec.workloadRef.?apiVersion.orValue('apps/v1'), 'kind': spec.workloadRef.?kind.orValue('Deployment')}}
  suspended: >-
    self.?spec.?paused.orValue(false) ||
    self.?status.?phase.orValue('') == 'Paused' &&
    int(status.?observedGeneration.orValue('0')) >= metadata.?generation.orValue(0) &&
    status.?pauseConditions.orValue([]).exists(p, !(p.reason == 'CanaryPauseStep' &&
    self.?spec.?strategy.?canary.?steps[?status.?currentStepIndex.orValue(0)].?pause.?duration.hasValue() ||
    p.reason == 'BlueGreenPause' && self.?spec.?strategy.?blueGreen.?autoPromotionSeconds.orValue(0) > 0 &&
    spec.strategy.blueGreen.?autoPromotionEnabled.orValue(true)))
  inProgress: >-
    has(status.workloadObservedGeneration) && status.workloadObservedGeneration !=
    (related.?workload.?metadata.?generation.hasValue() ? string(related.workload.metadata.generation) :
    metadata.?annotations[?'rollout.argoproj.io/workload-generation'].orValue(status.workloadObservedGeneration))
  failed: >-
    has(status.phase) ? status.phase == 'Degraded' :
    status.conditions.exists(c, c.type == 'InvalidSpec' && c.status == 'True' || c.type == 'Progressing' && c.status == 'False')
  current: >-
    has(status.phase) ? status.phase == 'Healthy' :
    [status.?replicas, status.?updatedReplicas, status.?availableReplicas].all(n, n.orValue(0) == spec.?replicas.orValue(1)) &&
    status.conditions.exists(c, c.type == 'Available' && c.status == 'True')
  message: >-
    status.phase == 'Healthy' ? 'the latest spec or workload has not been rolled out' :
    'phase is ' + status.phase + (has(status.message) ? ': ' + status.message : '')

# Running means unfinished. A finished run is never resumed, and Inconclusive leaves the decision to a person.
- apiVersion: argoproj.io/v1alpha1
  kind: AnalysisRun
  final: &unsuccessful status.phase in ['Failed', 'Error', 'Inconclusive']
  current: status.phase == 'Successful'
  message: &phase >-
    'phase is ' + status.phase + (has(status.message) ? ': ' + status.message : '')

# With no duration and no required analysis, it runs until it is stopped.
- apiVersion: argoproj.io/v1alpha1
  kind: Experiment
  failed: *unsuccessful
  current: >-
    status.phase == 'Successful' || status.phase == 'Running' && has(status.availableAt) && !has(spec.duration) &&
    !spec.?terminate.orValue(false) && !spec.?analyses.orValue([]).exists(a, a.?requiredForCompletion.orValue(false))
  message: *phase

# Templates have no status.
- {apiVersion: argoproj.io/v1alpha1, kind: AnalysisTemplate, current: 'true'}
- {apiVersion: argoproj.io/v1alpha1, kind: ClusterAnalysisTemplate, current: 'true'}
