# Source: tektoncd/pipeline, pkg/apis/pipeline/v1 and config/300-crds.

# Succeeded is Unknown during a run, and False is final whatever the reason (a timeout, a cancellation).
- apiVersion: tekton.dev/v1
  kind: PipelineRun
  suspended: &pending self.?spec.?status.orValue('') in ['PipelineRunPending', 'TaskRunPending']
  failed: &failed >-
    status.conditions.exists(c, c.type == 'Succeeded' && c.status == 'False')
  current: &succeeded >-
    status.conditions.exists(c, c.type == 'Succeeded' && c.status == 'True')
- {apiVersion: tekton.dev/v1, kind: TaskRun, suspended: *pending, failed: *failed, current: *succeeded}

# Definitions declare a status subresource, but have no status to put in it.
- {apiVersion: tekton.dev/v1, kind: Pipeline, current: 'true'}
- {apiVersion: tekton.dev/v1, kind: Task, current: 'true'}
- {apiVersion: tekton.dev/v1beta1, kind: StepAction, current: 'true'}
