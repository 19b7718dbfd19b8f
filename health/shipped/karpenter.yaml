# Source: kubernetes-sigs/karpenter, pkg/apis and pkg/controllers; aws/karpenter-provider-aws, pkg/controllers/nodeclass.

# NodeRegistrationHealthy is Unknown until a pool first launches a node, which may be never. A class that is
# missing or not ready only delays a pool. Before v1, a pool need have no status.
# A claim stays Ready after its node is chosen for removal.
- apiVersion: karpenter.sh/v1
  inProgress: self.?status.?conditions.orValue([]).exists(c, c.type == 'DisruptionReason' && c.status == 'True')
  failed: >-
    self.?status.?conditions.orValue([]).exists(c, c.type in ['ValidationSucceeded', 'NodeRegistrationHealthy'] &&
    c.status == 'False' && (!has(c.observedGeneration) || c.observedGeneration >= metadata.?generation.orValue(0)))
  current: >-
    kind in ['NodePool', 'Provisioner'] && apiVersion != 'karpenter.sh/v1' && !self.?status.?conditions.hasValue() ||
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
  message: &why >-
    (status.conditions.filter(c, c.type == 'DisruptionReason' ||
    c.type != 'Ready' && c.status == 'False' && c.?reason.orValue('') != 'DependenciesNotReady').map(c,
    c.type + ' is ' + c.status + ': ' + c.message) + [''])[0]

# A condition is False when a selector matches nothing or a check is refused. Before 0.37, a class only lists what it found.
- apiVersion: karpenter.k8s.aws/v1
  failed: >-
    status.?conditions.orValue([]).exists(c, c.status == 'False' && !c.?reason.orValue('').matches('Dependen(ts|cies)') &&
    (!has(c.observedGeneration) || c.observedGeneration >= metadata.?generation.orValue(0)))
  current: >-
    has(status.conditions) || apiVersion == 'karpenter.k8s.aws/v1' ?
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') :
    size(status.subnets) > 0 && size(status.securityGroups) > 0 && (kind == 'AWSNodeTemplate' || size(status.amis) > 0)
  message: *why
