- name: healthy
  state: Available
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Rollout
    metadata: {name: a, generation: 2}
    status: {observedGeneration: '2', phase: Healthy}
- name: healthy for an earlier spec
  state: NotYet
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Rollout
    metadata: {name: a, generation: 2}
    status: {observedGeneration: '1', phase: Healthy}
- name: healthy for an earlier workload
  state: NotYet
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Rollout
    metadata: {name: a, generation: 2, annotations: {rollout.argoproj.io/workload-generation: '4'}}
    status: {observedGeneration: '2', workloadObservedGeneration: '3', phase: Healthy}
- name: healthy for its workload
  state: Available
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Rollout
    metadata: {name: a, generation: 2, annotations: {rollout.argoproj.io/workload-generation: '4'}}
    status: {observedGeneration: '2', workloadObservedGeneration: '4', phase: Healthy}
- name: progressing
  state: NotYet
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Rollout
    metadata: {name: a, generation: 2}
    status: {observedGeneration: '2', phase: Progressing}
- name: a timed pause
  state: NotYet
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Rollout
    metadata: {name: a, generation: 2}
    spec: {strategy: {canary: {steps: [{setWeight: 5}, {pause: {duration: 1m}}]}}}
    status: {observedGeneration: '2', phase: Paused, currentStepIndex: 1, pauseConditions: [{reason: CanaryPauseStep}]}
- name: an open pause
  state: Suspended
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Rollout
    metadata: {name: a, generation: 2}
    spec: {strategy: {canary: {steps: [{pause: {}}]}}}
    status: {observedGeneration: '2', phase: Paused, currentStepIndex: 0, pauseConditions: [{reason: CanaryPauseStep}]}
- name: waiting for promotion
  state: Suspended
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Rollout
    metadata: {name: a, generation: 2}
    status: {observedGeneration: '2', phase: Paused, pauseConditions: [{reason: BlueGreenPause}]}
- name: a pause of an earlier spec
  state: NotYet
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Rollout
    metadata: {name: a, generation: 2}
    status: {observedGeneration: '1', phase: Paused, pauseConditions: [{reason: BlueGreenPause}]}
- name: paused in the spec
  state: Suspended
  object: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: a, generation: 2}, spec: {paused: true}}
- name: aborted
  state: Failed
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Rollout
    metadata: {name: a, generation: 2}
    status: {observedGeneration: '2', phase: Degraded, message: RolloutAborted}
- name: no status
  state: NotYet
  object: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: a, generation: 2}}
- name: successful
  state: Available
  object: {apiVersion: argoproj.io/v1alpha1, kind: AnalysisRun, metadata: {name: a, generation: 2}, status: {phase: Successful}}
- name: successful
  state: Available
  object: {apiVersion: argoproj.io/v1alpha1, kind: Experiment, metadata: {name: a, generation: 2}, status: {phase: Successful}}
- name: running
  state: NotYet
  object: {apiVersion: argoproj.io/v1alpha1, kind: AnalysisRun, metadata: {name: a, generation: 2}, status: {phase: Running}}
- name: running
  state: NotYet
  object: {apiVersion: argoproj.io/v1alpha1, kind: Experiment, metadata: {name: a, generation: 2}, status: {phase: Running}}
- name: inconclusive
  state: Failed
  final: true
  object: {apiVersion: argoproj.io/v1alpha1, kind: AnalysisRun, metadata: {name: a, generation: 2}, status: {phase: Inconclusive}}
- name: inconclusive
  state: Failed
  object: {apiVersion: argoproj.io/v1alpha1, kind: Experiment, metadata: {name: a, generation: 2}, status: {phase: Inconclusive}}
- name: no status
  state: Available
  object: {apiVersion: argoproj.io/v1alpha1, kind: AnalysisTemplate, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: argoproj.io/v1alpha1, kind: ClusterAnalysisTemplate, metadata: {name: a, generation: 2}}
- name: rolled out, before there was a phase
  state: Available
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Rollout
    metadata: {name: a, generation: 2}
    spec: {replicas: 2}
    status: {observedGeneration: 7d9c, replicas: 2, updatedReplicas: 2, availableReplicas: 2, conditions: [{type: Available, status: 'True'}]}
- name: in mid-rollout, before there was a phase
  state: NotYet
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Rollout
    metadata: {name: a, generation: 2}
    spec: {replicas: 2}
    status: {observedGeneration: 7d9c, replicas: 3, updatedReplicas: 1, availableReplicas: 2, conditions: [{type: Available, status: 'True'}]}
- name: a timed promotion
  state: NotYet
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Rollout
    metadata: {name: a, generation: 2}
    spec: {strategy: {blueGreen: {autoPromotionSeconds: 30}}}
    status: {observedGeneration: '2', phase: Paused, pauseConditions: [{reason: BlueGreenPause}]}
- name: a timed promotion that is switched off
  state: Suspended
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Rollout
    metadata: {name: a, generation: 2}
    spec: {strategy: {blueGreen: {autoPromotionSeconds: 30, autoPromotionEnabled: false}}}
    status: {observedGeneration: '2', phase: Paused, pauseConditions: [{reason: BlueGreenPause}]}
- name: its Deployment has just changed
  state: NotYet
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Rollout
    metadata: {name: a, generation: 2}
    spec: {workloadRef: {apiVersion: apps/v1, kind: Deployment, name: b}}
    status: {observedGeneration: '2', workloadObservedGeneration: '2', phase: Healthy}
  related:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: b, generation: 3}
- name: its Deployment has been seen
  state: Available
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Rollout
    metadata: {name: a, generation: 2}
    spec: {workloadRef: {apiVersion: apps/v1, kind: Deployment, name: b}}
    status: {observedGeneration: '2', workloadObservedGeneration: '3', phase: Healthy}
  related:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: b, generation: 3}
- name: running with no end
  state: Available
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Experiment
    metadata: {name: a, generation: 2}
    spec: {}
    status: {phase: Running, availableAt: '2026-01-01T00:00:00Z'}
- name: running for a time
  state: NotYet
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Experiment
    metadata: {name: a, generation: 2}
    spec: {duration: 1h}
    status: {phase: Running, availableAt: '2026-01-01T00:00:00Z'}
