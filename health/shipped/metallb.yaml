# Source: metallb/metallb, api; metallb/metallb-operator, config/crd/bases, controllers and pkg/status.

# Configuration declares a status subresource, which is empty or, for a pool, only counts addresses.
- {apiVersion: metallb.io/v1beta1, current: 'true'}
- {apiVersion: frrk8s.metallb.io/v1beta1, kind: FRRConfiguration, current: 'true'}
- {apiVersion: frrk8s.metallb.io/v1beta1, kind: FRRK8sConfiguration, current: 'true'}

# Each component reports here whether the configuration as a whole is valid.
- apiVersion: metallb.io/v1beta1
  kind: ConfigurationState
  failed: status.result == 'Invalid'
  current: status.result == 'Valid'
  message: status.?errorSummary.orValue('')

# The operator sets one of Available, Progressing and Degraded.
- apiVersion: metallb.io/v1beta1
  kind: MetalLB
  failed: >-
    status.conditions.exists(c, c.type == 'Degraded' && c.status == 'True')
  current: >-
    status.conditions.exists(c, c.type == 'Available' && c.status == 'True')
