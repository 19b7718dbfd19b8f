# Source: argoproj-labs/gitops-promoter, api/v1alpha1 and internal/controller.

# Ready only says that the last reconcile worked. A change is pending while the proposed and the active dry commit differ.
- apiVersion: promoter.argoproj.io/v1alpha1
  kind: ChangeTransferPolicy
  inProgress: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') && status.proposed.dry.sha != status.active.dry.sha
  failed: &unreconciled >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'False' && c.?reason.orValue('') == 'ReconciliationError')
  current: &ready >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
  message: >-
    status.proposed.dry.sha == status.active.dry.sha ? '' : 'commit ' + status.proposed.dry.sha + ' waits to be promoted'
- apiVersion: promoter.argoproj.io/v1alpha1
  kind: PromotionStrategy
  inProgress: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    status.environments.exists(e, e.proposed.dry.sha != e.active.dry.sha)
  failed: *unreconciled
  current: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') && size(status.environments) > 0 &&
    status.environments.all(e, e.active.?commitStatuses.orValue([]).all(s, s.phase == 'success'))
  message: >-
    (status.environments.filter(e, e.proposed.dry.sha != e.active.dry.sha).map(e, 'a promotion to ' + e.branch + ' is pending') + [''])[0]

# These run a check for each environment, and are Ready whatever its result.
- apiVersion: promoter.argoproj.io/v1alpha1
  kind: GitCommitStatus
  failed: &refused >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'False' && c.?reason.orValue('') == 'ReconciliationError') ||
    status.?environments.orValue([]).exists(e, e.phase == 'failure')
  current: &passed >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    status.?environments.orValue([]).all(e, e.phase == 'success')
  message: &check >-
    status.environments.filter(e, e.phase != 'success').map(e, 'the check for ' + e.branch + ' reports ' + e.phase).join('; ')
- {apiVersion: promoter.argoproj.io/v1alpha1, kind: TimedCommitStatus, failed: *refused, current: *passed, message: *check}
- {apiVersion: promoter.argoproj.io/v1alpha1, kind: WebRequestCommitStatus, failed: *refused, current: *passed, message: *check}

# It has nothing to report on until its selector matches an Application.
- apiVersion: promoter.argoproj.io/v1alpha1
  kind: ArgoCDCommitStatus
  failed: *unreconciled
  current: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') && size(status.applicationsSelected) > 0

# Ready decides for the other kinds. The phase of a CommitStatus is its message to the Git host, not its own state.
- {apiVersion: promoter.argoproj.io/v1alpha1, failed: *unreconciled, current: *ready}

# Only recent controllers give their configuration a status, and none gives a RevertCommit one.
- apiVersion: promoter.argoproj.io/v1alpha1
  kind: ControllerConfiguration
  current: self.?status.?conditions.orValue([]).all(c, c.type != 'Ready' || c.status == 'True')
- {apiVersion: promoter.argoproj.io/v1alpha1, kind: RevertCommit, current: 'true'}
