# Source: operator-framework/api, pkg/operators/v1alpha1.

# Its conditions are a history of phases, so only the phase counts.
- apiVersion: operators.coreos.com/v1alpha1
  kind: ClusterServiceVersion
  failed: &failed status.phase == 'Failed'
  current: status.phase == 'Succeeded'
  message: &why >-
    'phase is ' + status.phase + (has(status.message) ? ': ' + status.message : '')

- apiVersion: operators.coreos.com/v1alpha1
  kind: InstallPlan
  suspended: self.?status.?phase.orValue('') == 'RequiresApproval' && !self.?spec.?approved.orValue(false)
  failed: *failed
  current: status.phase == 'Complete'
  message: *why

# Conditions are bad when True, and resolution fails until the catalog is up. With manual approval, an upgrade may stay pending.
- apiVersion: operators.coreos.com/v1alpha1
  kind: Subscription
  failed: >-
    status.?state.orValue('') == 'UpgradeFailed' ||
    status.?conditions.orValue([]).exists(c, c.type in ['InstallPlanFailed', 'BundleUnpackFailed'] && c.status == 'True')
  current: >-
    has(status.installedCSV) &&
    (status.state == 'AtLatestKnown' || self.?spec.?installPlanApproval.orValue('') == 'Manual') &&
    !status.?conditions.orValue([]).exists(c, c.type == 'ResolutionFailed' && c.status == 'True')

# It reports the state of a gRPC connection, which cannot be made until the catalog's pod has started.
- apiVersion: operators.coreos.com/v1alpha1
  kind: CatalogSource
  current: status.connectionState.lastObservedState == 'READY'
  message: >-
    'the connection is ' + status.connectionState.lastObservedState
