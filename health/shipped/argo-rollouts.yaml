# Source: argoproj/argo-rollouts, pkg/apis/rollouts/v1alpha1 and utils/rollout.

# The phase sums up the conditions; before 1.0 there is none, and the counts decide. A canary pause with a duration
# ends by itself, so it is progress. With a workloadRef, the generation of that workload is tracked apart.
- apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  suspended: >-
    self.?spec.?paused.orValue(false) ||
    self.?status.?phase.orValue('') == 'Paused' && size(status.?pauseConditions.orValue([])) > 0 &&
    int(status.?observedGeneration.orValue('0')) >= metadata.?generation.orValue(0) &&
    !(status.pauseConditions.all(p, p.reason == 'CanaryPauseStep') &&
    self.?spec.?strategy.?canary.?steps[?status.?currentStepIndex.orValue(0)].?pause.?duration.hasValue())
  inProgress: >-
    has(status.workloadObservedGeneration) && status.workloadObservedGeneration !=
    metadata.?annotations[?'rollout.argoproj.io/workload-generation'].orValue(status.workloadObservedGeneration)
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

# Running means unfinished. Inconclusive is final, and leaves the decision to a person.
- apiVersion: argoproj.io/v1alpha1
  kind: AnalysisRun
  failed: &unsuccessful status.phase in ['Failed', 'Error', 'Inconclusive']
  current: &successful status.phase == 'Successful'
  message: &phase >-
    'phase is ' + status.phase + (has(status.message) ? ': ' + status.message : '')
- {apiVersion: argoproj.io/v1alpha1, kind: Experiment, failed: *unsuccessful, current: *successful, message: *phase}

# Templates have no status.
- {apiVersion: argoproj.io/v1alpha1, kind: AnalysisTemplate, current: 'true'}
- {apiVersion: argoproj.io/v1alpha1, kind: ClusterAnalysisTemplate, current: 'true'}
