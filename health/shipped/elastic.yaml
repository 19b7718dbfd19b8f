# Source: elastic/cloud-on-k8s, pkg/apis and pkg/controller.
# Health is a colour, and is red during an ordinary start.

# Yellow means that replica shards are unassigned, which a single node can never mend.
# Green does not wait for every node. CEL has no sum, so the node sets are added up as lists.
- apiVersion: elasticsearch.k8s.elastic.co/v1
  kind: Elasticsearch
  suspended: &unmanaged >-
    metadata.?annotations[?'eck.k8s.elastic.co/managed'].orValue('') == 'false' ||
    metadata.?annotations[?'eck.k8s.elastic.co/pause-orchestration'].orValue('') == 'true'
  failed: status.?phase.orValue('') == 'Invalid'
  current: >-
    status.phase == 'Ready' && (status.health == 'green' || status.health == 'yellow' && status.?availableNodes.orValue(0) == 1) &&
    status.?availableNodes.orValue(0) >= size(self.?spec.?nodeSets.orValue([]).map(s, lists.range(s.?count.orValue(0))).flatten())
  message: >-
    'phase is ' + status.?phase.orValue('unknown') + ', health is ' + status.?health.orValue('unknown') +
    ', available nodes: ' + string(status.?availableNodes.orValue(0))

# Green only mirrors the Deployment's Available condition, which holds throughout a rolling update.
- apiVersion: kibana.k8s.elastic.co/v1
  kind: Kibana
  suspended: *unmanaged
  current: &deployed >-
    status.health == 'green' &&
    status.?availableNodes.orValue(0) >= self.?spec.?count.orValue(0) &&
    status.?availableNodes.orValue(0) >= status.?count.orValue(0)
  message: &health >-
    'health is ' + status.health + ', available nodes: ' + string(status.?availableNodes.orValue(0))
- {apiVersion: apm.k8s.elastic.co/v1, kind: ApmServer, suspended: *unmanaged, current: *deployed, message: *health}
- {apiVersion: enterprisesearch.k8s.elastic.co/v1, kind: EnterpriseSearch, suspended: *unmanaged, current: *deployed, message: *health}
- {apiVersion: maps.k8s.elastic.co/v1alpha1, kind: ElasticMapsServer, suspended: *unmanaged, current: *deployed, message: *health}
- {apiVersion: packageregistry.k8s.elastic.co/v1alpha1, kind: PackageRegistry, suspended: *unmanaged, current: *deployed, message: *health}

- apiVersion: agent.k8s.elastic.co/v1alpha1
  kind: Agent
  suspended: *unmanaged
  current: &green status.health == 'green'
  message: *health
- {apiVersion: beat.k8s.elastic.co/v1beta1, kind: Beat, suspended: *unmanaged, current: *green, message: *health}
- {apiVersion: logstash.k8s.elastic.co/v1alpha1, kind: Logstash, suspended: *unmanaged, current: *green, message: *health}

# The phase is the worst among the policy's targets. One that cannot be reached is Unknown.
- apiVersion: stackconfigpolicy.k8s.elastic.co/v1alpha1
  kind: StackConfigPolicy
  suspended: *unmanaged
  failed: status.phase in ['Invalid', 'Conflict', 'Error']
  current: &ready status.phase == 'Ready'

# Here Error also covers calls that are retried.
- apiVersion: autoops.k8s.elastic.co/v1alpha1
  kind: AutoOpsAgentPolicy
  suspended: *unmanaged
  failed: status.phase == 'Invalid'
  current: *ready

# Limited only says that a policy has reached its bound.
- apiVersion: autoscaling.k8s.elastic.co/v1alpha1
  kind: ElasticsearchAutoscaler
  suspended: *unmanaged
  current: >-
    ['Active', 'Healthy'].all(t, status.conditions.exists(c, c.type == t && c.status == 'True'))
