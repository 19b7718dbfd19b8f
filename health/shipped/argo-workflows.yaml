# Source: argoproj/argo-workflows, pkg/apis/workflow/v1alpha1 and workflow/cron.

# Running means unfinished, and Completed=True is set on failure too. A workflow that has ended keeps spec.suspend.
- apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  suspended: self.?spec.?suspend.orValue(false) && !(self.?status.?phase.orValue('') in ['Succeeded', 'Failed', 'Error'])
  final: status.phase in ['Failed', 'Error']
  current: status.phase == 'Succeeded'
  message: >-
    'phase is ' + status.phase + (has(status.message) ? ': ' + status.message : '')

# Conditions are listed only for errors, and are otherwise absent or null. Only a scheduled run writes or clears them.
- apiVersion: argoproj.io/v1alpha1
  kind: CronWorkflow
  suspended: self.?spec.?suspend.orValue(false)
  failed: >-
    type(self.?status.?conditions.orValue(null)) == list &&
    status.conditions.exists(c, c.type == 'SpecError' && c.status == 'True')
  current: >-
    type(self.?status.?conditions.orValue(null)) != list ||
    !status.conditions.exists(c, c.type == 'SubmissionError' && c.status == 'True')

# These have no status.
- {apiVersion: argoproj.io/v1alpha1, kind: WorkflowTemplate, current: 'true'}
- {apiVersion: argoproj.io/v1alpha1, kind: ClusterWorkflowTemplate, current: 'true'}
- {apiVersion: argoproj.io/v1alpha1, kind: WorkflowEventBinding, current: 'true'}
