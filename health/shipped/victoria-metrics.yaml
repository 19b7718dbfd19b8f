# Source: VictoriaMetrics/operator, api/operator and internal/controller/operator.

# The state is in updateStatus, which older releases call clusterStatus, singleStatus or status. The oldest have none
# for most servers, so the workload decides. Configuration gets a status only from the servers that select it, with
# a condition for each, and counts as operational if just one of them accepts it.
- apiVersion: operator.victoriametrics.com/v1beta1
  owned: true
  related: >-
    !(kind in ['VMAgent', 'VMAlert', 'VMAlertmanager', 'VMAuth', 'VMSingle']) ||
    self.?status.?updateStatus.or(self.?status.?singleStatus).hasValue() ? {} :
    {'pods': {'apiVersion': 'apps/v1',
    'kind': kind == 'VMAlertmanager' || self.?spec.?statefulMode.orValue(false) ? 'StatefulSet' : 'Deployment',
    'name': kind.lowerAscii() + '-' + metadata.name + (self.?spec.?shardCount.orValue(1) > 1 ? '-0' : '')}}
  suspended: self.?spec.?paused.orValue(false)
  failed: >-
    cel.bind(s, self.?status.orValue({}), s.?updateStatus.or(s.?clusterStatus).or(s.?singleStatus).or(s.?status).orValue('') == 'failed' ||
    s.?conditions.orValue([]).exists(c, c.type.endsWith('/Applied') && c.status == 'False' &&
    c.?observedGeneration.orValue(0) >= metadata.?generation.orValue(0)))
  current: >-
    cel.bind(s, self.?status.orValue({}), cel.bind(state, s.?updateStatus.or(s.?clusterStatus).or(s.?singleStatus).or(s.?status).orValue(''),
    state == 'operational' || state in ['', 'ignored'] && kind.matches('(Scrape|Probe|Rule|Config|User)$') ||
    has(related.pods) && related.pods.status.observedGeneration >= related.pods.metadata.generation &&
    ['replicas', 'updatedReplicas', 'readyReplicas'].all(n, related.pods.status[?n].orValue(0) == related.pods.spec.replicas)))
  message: status.?reason.or(status.?lastSyncError).orValue('')
