# Source: Kong/kubernetes-ingress-controller, internal/controllers and controllers/license; Kong/kubernetes-configuration, config/crd.

# Programmed is False both while it is pending and when Kong refuses the object.
- apiVersion: configuration.konghq.com/v1
  kind: KongConsumer
  failed: &refused >-
    self.?status.?conditions.orValue([]).exists(c, c.type == 'Programmed' && c.status == 'False' &&
    c.?reason.orValue('').matches('Invalid|Failed'))
  current: &programmed status.conditions.exists(c, c.type == 'Programmed' && c.status == 'True')
- {apiVersion: configuration.konghq.com/v1beta1, kind: KongConsumerGroup, failed: *refused, current: *programmed}
- {apiVersion: configuration.konghq.com/v1alpha1, kind: KongVault, failed: *refused, current: *programmed}
- {apiVersion: configuration.konghq.com/v1alpha1, kind: KongCustomEntity, failed: *refused, current: *programmed}
- {apiVersion: incubator.ingress-controller.konghq.com/v1alpha1, kind: KongServiceFacade, failed: *refused, current: *programmed}

# Plugins declare that condition, but only release 2.11 writes it.
- apiVersion: configuration.konghq.com/v1
  kind: KongPlugin
  failed: &refusedNow >-
    self.?status.?conditions.orValue([]).exists(c, c.?reason.orValue('') == 'Invalid' &&
    c.?observedGeneration.orValue(0) >= metadata.?generation.orValue(0))
  current: 'true'
- {apiVersion: configuration.konghq.com/v1, kind: KongClusterPlugin, failed: *refusedNow, current: 'true'}

# The address is written once Kong has the route.
- apiVersion: configuration.konghq.com/v1beta1
  kind: TCPIngress
  current: &addressed size(status.loadBalancer.ingress) > 0
- {apiVersion: configuration.konghq.com/v1beta1, kind: UDPIngress, current: *addressed}

# A policy has an ancestor for each Service that names it, and no status if none does.
- apiVersion: configuration.konghq.com/v1beta1
  kind: KongUpstreamPolicy
  failed: self.?status.?ancestors.orValue([]).exists(a, a.conditions.exists(c, c.reason == 'Conflicted'))
  current: self.?status.?ancestors.orValue([]).all(a, a.conditions.all(c, c.status == 'True'))

# Only the newest license is programmed, and the others stay as they are.
- apiVersion: configuration.konghq.com/v1alpha1
  kind: KongLicense
  failed: status.controllers.exists(k, k.conditions.exists(c, c.type == 'LicenseValid' && c.status == 'False'))
  current: >-
    status.controllers.exists(k, k.conditions.exists(c, c.type == 'Programmed' && (c.status == 'True' || c.reason == 'ReplacedByNewer')))

# These never get a status.
- {apiVersion: configuration.konghq.com/v1, kind: KongIngress, current: 'true'}
- {apiVersion: configuration.konghq.com/v1alpha1, kind: IngressClassParameters, current: 'true'}
