# Source: tektoncd/pipeline and tektoncd/triggers, pkg/apis and pkg/reconciler.

# Succeeded is Unknown during a run and between retries. False is final whatever the reason (a timeout, a cancellation).
- apiVersion: tekton.dev/v1
  kind: PipelineRun
  suspended: &pending self.?spec.?status.orValue('') in ['PipelineRunPending', 'TaskRunPending']
  final: &failed >-
    status.conditions.exists(c, c.type == 'Succeeded' && c.status == 'False')
  current: &succeeded >-
    status.conditions.exists(c, c.type == 'Succeeded' && c.status == 'True')
- {apiVersion: tekton.dev/v1, kind: TaskRun, suspended: *pending, final: *failed, current: *succeeded}
- {apiVersion: tekton.dev/v1beta1, kind: CustomRun, final: *failed, current: *succeeded}

# Definitions have no status, though most declare a status subresource.
- {apiVersion: tekton.dev/v1, kind: Pipeline, current: 'true'}
- {apiVersion: tekton.dev/v1, kind: Task, current: 'true'}
- {apiVersion: tekton.dev/v1beta1, kind: ClusterTask, current: 'true'}
- {apiVersion: tekton.dev/v1beta1, kind: StepAction, current: 'true'}
- {apiVersion: tekton.dev/v1alpha1, kind: VerificationPolicy, current: 'true'}

# A listener copies its Deployment's conditions, and is Ready throughout a rolling update.
- apiVersion: triggers.tekton.dev/v1beta1
  kind: EventListener
  inProgress: >-
    status.conditions.exists(c, c.type == 'Progressing' && c.status == 'True' && c.?reason.orValue('') != 'NewReplicaSetAvailable')
  failed: >-
    status.conditions.exists(c, c.type == 'Progressing' && c.?reason.orValue('') == 'ProgressDeadlineExceeded')
  current: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')

# An interceptor's status is only its address. Triggers, bindings and templates have none.
- {apiVersion: triggers.tekton.dev/v1alpha1, kind: Interceptor, current: &addressed status.address.url != ''}
- {apiVersion: triggers.tekton.dev/v1alpha1, kind: ClusterInterceptor, current: *addressed}
- {apiVersion: triggers.tekton.dev/v1beta1, current: 'true'}
