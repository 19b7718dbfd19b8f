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

# Its phase is the message that it carries to the Git host, not its own state.
- {apiVersion: promoter.argoproj.io/v1alpha1, kind: CommitStatus, failed: *unreconciled, current: *ready}
