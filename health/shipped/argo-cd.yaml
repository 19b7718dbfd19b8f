# Source: argoproj/argo-cd, pkg/apis/application/v1alpha1 (types.go, applicationset_types.go).

# Health, sync and the last operation are reported apart, and conditions have no status. In place of a generation,
# sync.comparedTo repeats the sources that were compared. A failed sync counts only while its revision is the wanted one.
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  suspended: >-
    metadata.?annotations[?'argocd.argoproj.io/skip-reconcile'].orValue('') == 'true' ||
    self.?status.?health.?status.orValue('') == 'Suspended'
  inProgress: >-
    has(self.operation) || status.?operationState.?phase.orValue('') in ['Running', 'Terminating'] ||
    status.?sync.?status.orValue('Unknown') != 'Unknown' && has(status.sync.comparedTo) &&
    (has(spec.source) || has(spec.sources)) &&
    cel.bind(places, [spec, status.sync.comparedTo].map(side,
    (size(side.?sources.orValue([])) > 0 ? side.sources : [side.?source.orValue({})]).map(s,
    ['repoURL', 'path', 'chart', 'targetRevision'].map(key, s[?key].orValue('')))),
    places[0] != places[1])
  failed: >-
    status.?health.?status.orValue('') == 'Degraded' ||
    status.?conditions.orValue([]).exists(c, c.type in ['InvalidSpecError', 'SyncError']) ||
    status.?operationState.?phase.orValue('') in ['Failed', 'Error'] &&
    ['revision', 'revisions'].all(key, status.operationState.?syncResult[?key] == status.?sync[?key])
  current: >-
    status.health.status == 'Healthy' && status.sync.status == 'Synced' &&
    !status.?conditions.orValue([]).exists(c, c.type.endsWith('Error'))
  message: >-
    status.?health.?status.orValue('') == 'Healthy' && status.?sync.?status.orValue('') == 'Synced' &&
    !has(status.conditions) && status.?operationState.?phase.orValue('Succeeded') == 'Succeeded' ?
    'healthy, but the latest spec or request has not been acted on' :
    (['health is ' + status.?health.?status.orValue('Unknown') + ', sync is ' + status.?sync.?status.orValue('Unknown')] +
    status.?conditions.orValue([]).filter(c, c.type.endsWith('Error')).map(c, c.?message.orValue(c.type)) +
    (status.?operationState.?phase.orValue('Succeeded') == 'Succeeded' ? [] :
    [status.operationState.?message.orValue(status.operationState.phase)])).join('; ')

# The conditions have names of their own. They cover generating the Applications, not the health of those.
- apiVersion: argoproj.io/v1alpha1
  kind: ApplicationSet
  failed: >-
    status.conditions.exists(c, c.type == 'ErrorOccurred' && c.status == 'True')
  current: >-
    status.conditions.exists(c, c.type == 'ResourcesUpToDate' && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'RolloutProgressing' && c.status == 'True')

# Its status holds only tokens.
- {apiVersion: argoproj.io/v1alpha1, kind: AppProject, current: 'true'}
