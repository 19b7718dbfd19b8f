- name: succeeded
  state: Available
  object:
    apiVersion: tekton.dev/v1
    kind: PipelineRun
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Succeeded, status: 'True'}]}
- name: succeeded
  state: Available
  object:
    apiVersion: tekton.dev/v1
    kind: TaskRun
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Succeeded, status: 'True'}]}
- name: running
  state: NotYet
  object:
    apiVersion: tekton.dev/v1
    kind: PipelineRun
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Succeeded, status: Unknown, reason: Running}]}
- name: running
  state: NotYet
  object:
    apiVersion: tekton.dev/v1
    kind: TaskRun
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Succeeded, status: Unknown, reason: Running}]}
- name: cancelled
  state: Failed
  final: true
  object:
    apiVersion: tekton.dev/v1
    kind: PipelineRun
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Succeeded, status: 'False', reason: Cancelled}]}
- name: cancelled
  state: Failed
  final: true
  object:
    apiVersion: tekton.dev/v1
    kind: TaskRun
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Succeeded, status: 'False', reason: Cancelled}]}
- name: held back
  state: Suspended
  object: {apiVersion: tekton.dev/v1, kind: PipelineRun, metadata: {name: a, generation: 2}, spec: {status: PipelineRunPending}}
- name: no status
  state: Available
  object: {apiVersion: tekton.dev/v1, kind: Pipeline, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: tekton.dev/v1, kind: Task, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: tekton.dev/v1beta1, kind: StepAction, metadata: {name: a, generation: 2}}
- name: succeeded
  state: Available
  object:
    apiVersion: tekton.dev/v1beta1
    kind: CustomRun
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Succeeded, status: 'True'}]}
- name: no status
  state: Available
  object: {apiVersion: tekton.dev/v1beta1, kind: ClusterTask, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: tekton.dev/v1alpha1, kind: VerificationPolicy, metadata: {name: a, generation: 2}}
- name: listening
  state: Available
  object:
    apiVersion: triggers.tekton.dev/v1beta1
    kind: EventListener
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}, {type: Progressing, status: 'True', reason: NewReplicaSetAvailable}]}
- name: rolling out
  state: NotYet
  object:
    apiVersion: triggers.tekton.dev/v1beta1
    kind: EventListener
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}, {type: Progressing, status: 'True', reason: ReplicaSetUpdated}]}
- name: starting
  state: NotYet
  object:
    apiVersion: triggers.tekton.dev/v1beta1
    kind: EventListener
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False'}]}
- name: past the deadline
  state: Failed
  object:
    apiVersion: triggers.tekton.dev/v1beta1
    kind: EventListener
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False'}, {type: Progressing, status: 'False', reason: ProgressDeadlineExceeded}]}
- name: has an address
  state: Available
  object:
    apiVersion: triggers.tekton.dev/v1alpha1
    kind: Interceptor
    metadata: {name: a, generation: 2}
    status: {address: {url: 'https://a.b.svc'}}
- name: has an address
  state: Available
  object:
    apiVersion: triggers.tekton.dev/v1alpha1
    kind: ClusterInterceptor
    metadata: {name: a, generation: 2}
    status: {address: {url: 'https://a.b.svc'}}
- name: no status
  state: Available
  object: {apiVersion: triggers.tekton.dev/v1beta1, kind: TriggerTemplate, metadata: {name: a, generation: 2}}
