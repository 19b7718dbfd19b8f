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
  object:
    apiVersion: tekton.dev/v1
    kind: PipelineRun
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Succeeded, status: 'False', reason: Cancelled}]}
- name: cancelled
  state: Failed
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
