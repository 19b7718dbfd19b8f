- name: promoted
  state: Available
  object:
    apiVersion: promoter.argoproj.io/v1alpha1
    kind: ChangeTransferPolicy
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}], proposed: {dry: {sha: a}}, active: {dry: {sha: a}}}
- name: pending
  state: NotYet
  object:
    apiVersion: promoter.argoproj.io/v1alpha1
    kind: ChangeTransferPolicy
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}], proposed: {dry: {sha: b}}, active: {dry: {sha: a}}}
- name: not reconciled
  state: Failed
  object:
    apiVersion: promoter.argoproj.io/v1alpha1
    kind: ChangeTransferPolicy
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: ReconciliationError}]}
- name: promoted everywhere
  state: Available
  object:
    apiVersion: promoter.argoproj.io/v1alpha1
    kind: PromotionStrategy
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}], environments: [{branch: dev, proposed: {dry: {sha: a}}, active: {dry: {sha: a}}}]}
- name: pending in one environment
  state: NotYet
  object:
    apiVersion: promoter.argoproj.io/v1alpha1
    kind: PromotionStrategy
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}], environments: [{branch: dev, proposed: {dry: {sha: b}}, active: {dry: {sha: a}}}]}
- name: carries a failure
  state: Available
  object:
    apiVersion: promoter.argoproj.io/v1alpha1
    kind: CommitStatus
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}], phase: failure}
- name: no status
  state: Available
  object: {apiVersion: promoter.argoproj.io/v1alpha1, kind: ControllerConfiguration, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: promoter.argoproj.io/v1alpha1, kind: RevertCommit, metadata: {name: a, generation: 2}}
- name: passed
  state: Available
  object:
    apiVersion: promoter.argoproj.io/v1alpha1
    kind: GitCommitStatus
    metadata: {name: a, generation: 2}
    status: {environments: [{branch: dev, phase: success}], conditions: [{type: Ready, status: 'True'}]}
- name: passed
  state: Available
  object:
    apiVersion: promoter.argoproj.io/v1alpha1
    kind: TimedCommitStatus
    metadata: {name: a, generation: 2}
    status: {environments: [{branch: dev, phase: success}], conditions: [{type: Ready, status: 'True'}]}
- name: passed
  state: Available
  object:
    apiVersion: promoter.argoproj.io/v1alpha1
    kind: WebRequestCommitStatus
    metadata: {name: a, generation: 2}
    status: {environments: [{branch: dev, phase: success}], conditions: [{type: Ready, status: 'True'}]}
- name: still soaking
  state: NotYet
  object:
    apiVersion: promoter.argoproj.io/v1alpha1
    kind: TimedCommitStatus
    metadata: {name: a, generation: 2}
    status: {environments: [{branch: dev, phase: pending}], conditions: [{type: Ready, status: 'True'}]}
- name: refused
  state: Failed
  object:
    apiVersion: promoter.argoproj.io/v1alpha1
    kind: GitCommitStatus
    metadata: {name: a, generation: 2}
    status: {environments: [{branch: dev, phase: failure}], conditions: [{type: Ready, status: 'True'}]}
- name: reporting
  state: Available
  object:
    apiVersion: promoter.argoproj.io/v1alpha1
    kind: ArgoCDCommitStatus
    metadata: {name: a, generation: 2}
    status: {applicationsSelected: [{name: a}], conditions: [{type: Ready, status: 'True'}]}
- name: nothing is selected
  state: NotYet
  object:
    apiVersion: promoter.argoproj.io/v1alpha1
    kind: ArgoCDCommitStatus
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}]}
