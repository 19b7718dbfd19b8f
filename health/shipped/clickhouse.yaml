# Source: Altinity/clickhouse-operator, pkg/apis, pkg/controller/chi, pkg/controller/chk and config/config.yaml.

# By default the operator reports Completed even if a new host never starts, so the StatefulSets of the first seven are read.
# Only its copy of the last completed object has a generation. Newer operators keep that copy in a ConfigMap.
- apiVersion: clickhouse.altinity.com/v1
  kind: ClickHouseInstallation
  owned: true
  related: &hosts >-
    cel.bind(hosts, self.?status.?pods.orValue([]).map(p, {'apiVersion': 'apps/v1', 'kind': 'StatefulSet', 'name': p.substring(0, size(p) - 2)}),
    {?'0': hosts[?0], ?'1': hosts[?1], ?'2': hosts[?2], ?'3': hosts[?3], ?'4': hosts[?4], ?'5': hosts[?5], ?'6': hosts[?6],
    ?'copy': kind != 'ClickHouseInstallation' || self.?status.?normalizedCompleted.hasValue() ? optional.none() :
    optional.of({'apiVersion': 'v1', 'kind': 'ConfigMap', 'name': 'chi-storage-' + metadata.name})})
  suspended: &stopped >-
    [?self.?spec.?stop, ?self.?spec.?suspend].exists(flag, string(flag).lowerAscii() in ['1', 'true', 'yes', 'on', 'enable', 'enabled'])
  failed: &aborted status.status == 'Aborted'
  current: &completed >-
    status.status == 'Completed' &&
    status.?normalizedCompleted.?metadata.?generation.optMap(g, g >= metadata.generation).orValue(true) &&
    related.?copy.?data[?'status-normalizedCompleted'].optMap(text, text.contains('"generation":' + string(metadata.generation) + ',')).orValue(true) &&
    related.all(k, k == 'copy' || related[k].?status.?readyReplicas.orValue(0) > 0)
  message: &why >-
    status.status != 'Completed' ? 'status is ' + status.status + (has(status.error) ? ': ' + status.error : '') :
    related.exists(k, k != 'copy' && related[k].?status.?readyReplicas.orValue(0) == 0) ? 'status is Completed, but a host is not ready' :
    'status is Completed for an earlier generation'
- {apiVersion: clickhouse-keeper.altinity.com/v1, kind: ClickHouseKeeperInstallation, related: *hosts, suspended: *stopped, failed: *aborted, current: *completed, message: *why}

# These get no status.
- {apiVersion: clickhouse.altinity.com/v1, kind: ClickHouseInstallationTemplate, current: 'true'}
- {apiVersion: clickhouse.altinity.com/v1, kind: ClickHouseOperatorConfiguration, current: 'true'}
