- name: succeeded
  state: Available
  object: {apiVersion: argoproj.io/v1alpha1, kind: Workflow, metadata: {name: a, generation: 2}, status: {phase: Succeeded}}
- name: running
  state: NotYet
  object: {apiVersion: argoproj.io/v1alpha1, kind: Workflow, metadata: {name: a, generation: 2}, status: {phase: Running}}
- name: no status
  state: NotYet
  object: {apiVersion: argoproj.io/v1alpha1, kind: Workflow, metadata: {name: a, generation: 2}}
- name: completed with a failure
  state: Failed
  final: true
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Workflow
    metadata: {name: a, generation: 2}
    status: {phase: Failed, conditions: [{type: Completed, status: 'True'}]}
- name: suspended
  state: Suspended
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Workflow
    metadata: {name: a, generation: 2}
    spec: {suspend: true}
    status: {phase: Running}
- name: no status
  state: Available
  object: {apiVersion: argoproj.io/v1alpha1, kind: CronWorkflow, metadata: {name: a, generation: 2}}
- name: null conditions
  state: Available
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: CronWorkflow
    metadata: {name: a, generation: 2}
    status: {conditions: null, phase: Active}
- name: a run was not submitted
  state: NotYet
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: CronWorkflow
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: SubmissionError, status: 'True'}]}
- name: an invalid spec
  state: Failed
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: CronWorkflow
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: SpecError, status: 'True'}]}
- name: suspended
  state: Suspended
  object: {apiVersion: argoproj.io/v1alpha1, kind: CronWorkflow, metadata: {name: a, generation: 2}, spec: {suspend: true}}
- name: no status
  state: Available
  object: {apiVersion: argoproj.io/v1alpha1, kind: WorkflowTemplate, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: argoproj.io/v1alpha1, kind: ClusterWorkflowTemplate, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: argoproj.io/v1alpha1, kind: WorkflowEventBinding, metadata: {name: a, generation: 2}}
- name: stopped while suspended
  state: Failed
  final: true
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Workflow
    metadata: {name: a, generation: 2}
    spec: {suspend: true}
    status: {phase: Failed}
