# Source: argoproj/argo-workflows, pkg/apis/workflow/v1alpha1 and workflow/cron.

# Running means unfinished, and Completed=True is set on failure too.
- apiVersion: argoproj.io/v1alpha1
  kind: Workflow
  suspended: &suspend self.?spec.?suspend.orValue(false)
  failed: status.phase in ['Failed', 'Error']
  current: status.phase == 'Succeeded'
  message: >-
    'phase is ' + status.phase + (has(status.message) ? ': ' + status.message : '')

# Conditions are listed only for errors, and are otherwise absent or null. The next run may clear a SubmissionError.
- apiVersion: argoproj.io/v1alpha1
  kind: CronWorkflow
  suspended: *suspend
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
