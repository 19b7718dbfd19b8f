# Source: tigera/operator, api/v1, pkg/controller and the CRDs it ships; projectcalico/calico, api/pkg/apis/projectcalico/v3.

# The operator reports in a TigeraStatus, with the component's generation, and copies that to some kinds only.
# Degraded is also True while one component waits for another, and pods crash until the network is up.
# The Installation named overlay has no status or generation of its own there.
- apiVersion: operator.tigera.io/v1
  related: >-
    cel.bind(names, {'Installation': 'calico', 'Whisker': 'whisker', 'Goldmane': 'goldmane', 'GatewayAPI': 'gatewayapi',
    'NonClusterHost': 'non-cluster-hosts', 'ManagementClusterConnection': 'management-cluster-connection'},
    self.?status.?conditions.hasValue() || !(kind in names) ? {} :
    {'report': {'apiVersion': 'operator.tigera.io/v1', 'kind': 'TigeraStatus', 'name': names[kind], 'namespace': ''}})
  failed: >-
    related.?report.orValue(self).?status.?conditions.orValue([]).exists(c, c.type == 'Degraded' && c.status == 'True' &&
    c.?reason.orValue('') in ['InvalidConfigurationError', 'ResourceValidationError', 'ImageSetError'] &&
    (!has(c.observedGeneration) || c.observedGeneration >= metadata.?generation.orValue(0)))
  current: >-
    cel.bind(s, related.?report.orValue(self).?status.orValue({}), !has(s.conditions) ? s.?state.orValue('') == 'Ready' :
    s.conditions.exists(c, c.type in ['Ready', 'Available'] && c.status == 'True' &&
    (!has(c.observedGeneration) || c.observedGeneration >= metadata.?generation.orValue(0) || metadata.name == 'overlay')) &&
    !s.conditions.exists(c, c.type in ['Degraded', 'Progressing'] && c.status == 'True'))
  message: >-
    (related.?report.orValue(self).status.conditions.filter(c, c.type in ['Degraded', 'Progressing'] && c.status == 'True').map(c,
    c.type + ': ' + c.message) + ['the operator has not reported this generation as available'])[0]

# These have no status.
- {apiVersion: operator.tigera.io/v1, kind: ImageSet, current: 'true'}
- {apiVersion: operator.tigera.io/v1, kind: ManagementCluster, current: 'true'}
- {apiVersion: operator.tigera.io/v1, kind: Tenant, current: 'true'}
- {apiVersion: operator.tigera.io/v1, kind: TLSPassThroughRoute, current: 'true'}
- {apiVersion: operator.tigera.io/v1, kind: TLSTerminatedRoute, current: 'true'}

# Policies and settings report nothing. In recent releases, a pool says when it is not Allocatable.
- apiVersion: projectcalico.org/v3
  failed: &overlaps >-
    self.?status.?conditions.orValue([]).exists(c, c.status == 'False' && c.?reason.orValue('') == 'CIDROverlap')
  current: &nothingFalse >-
    !self.?status.?conditions.orValue([]).exists(c, c.status == 'False' && !self.?spec.?disabled.orValue(false))
  message: &why status.conditions.filter(c, c.status == 'False')[0].message
- {apiVersion: crd.projectcalico.org/v1, failed: *overlaps, current: *nothingFalse, message: *why}
