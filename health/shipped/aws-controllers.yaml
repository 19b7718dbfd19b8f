# Source: aws-controllers-k8s/runtime, apis/core/v1alpha1 and pkg/runtime.

# All services share these conditions. They name no generation, so right after a change they are about the earlier spec.
# Recoverable errors are retried, and ReferencesResolved is Unknown while a reference may still resolve.
- apiVersion: '*.services.k8s.aws'
  failed: &terminal >-
    status.conditions.exists(c, c.type == 'ACK.Terminal' && c.status == 'True' ||
    c.type in ['ACK.ReferencesResolved', 'ACK.Adopted'] && c.status == 'False')
  current: >-
    status.conditions.exists(c, c.type == 'ACK.ResourceSynced' && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'ACK.Recoverable' && c.status == 'True')
  message: &why >-
    (status.conditions.filter(c, c.type in ['ACK.Terminal', 'ACK.Recoverable'] && c.status == 'True').map(c,
    c.type + ': ' + c.message) + [''])[0]

- apiVersion: services.k8s.aws/v1alpha1
  kind: AdoptedResource
  failed: *terminal
  current: status.conditions.exists(c, c.type == 'ACK.Adopted' && c.status == 'True')
  message: status.conditions[0].message

# An export that works has an empty list of conditions.
- apiVersion: services.k8s.aws/v1alpha1
  kind: FieldExport
  failed: *terminal
  current: "!status.conditions.exists(c, c.type == 'ACK.Recoverable' && c.status == 'True')"
  message: *why

# It has no status.
- {apiVersion: services.k8s.aws/v1alpha1, kind: IAMRoleSelector, current: 'true'}
