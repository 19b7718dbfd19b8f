# Source: cilium/cilium, pkg/k8s/apis/cilium.io, pkg/l2announcer and operator/pkg (networkpolicy, lbipam, the BGP manager).

# The status is optional, and has no generation. Valid=False means that the policy was rejected.
- apiVersion: cilium.io/v2
  kind: CiliumNetworkPolicy
  failed: &invalid >-
    self.?status.?conditions.orValue([]).exists(c, c.type == 'Valid' && c.status == 'False')
  current: &valid >-
    self.?status.?conditions.orValue([]).all(c, c.type != 'Valid' || c.status == 'True')
- {apiVersion: cilium.io/v2, kind: CiliumClusterwideNetworkPolicy, failed: *invalid, current: *valid}

# The address counts are conditions, and follow the generation. The conflict condition is written only when it changes.
- apiVersion: cilium.io/v2
  kind: CiliumLoadBalancerIPPool
  inProgress: >-
    !status.conditions.exists(c, c.type.matches('(?i)/ips') &&
    (!has(c.observedGeneration) || c.observedGeneration >= metadata.?generation.orValue(0)))
  failed: >-
    status.conditions.exists(c, c.type.matches('(?i)conflict') && c.status == 'True')
  current: 'true'
  message: &problem >-
    (status.conditions.filter(c, c.status == 'True').map(c, c.?message.orValue(c.type)) + ['the latest spec has not been seen yet'])[0]

# The other kinds have no status, or optional conditions that name a problem when True. A missing node, Secret or
# peer configuration may be on its way. The BGP conditions, under cilium.io/, are all rewritten for each generation.
- apiVersion: cilium.io/v2
  failed: >-
    self.?status.?conditions.orValue([]).exists(c, c.type.matches('/(Conflicting|bad-)') && c.status == 'True' &&
    (!has(c.observedGeneration) || c.observedGeneration >= metadata.?generation.orValue(0)))
  current: >-
    self.?status.?conditions.orValue([]).all(c, !c.type.contains('/') || c.status != 'True' &&
    (!c.type.startsWith('cilium.io/') || !has(c.observedGeneration) || c.observedGeneration >= metadata.?generation.orValue(0)))
  message: *problem
