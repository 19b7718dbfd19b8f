# Source: operator-framework/operator-lifecycle-manager, pkg/controller/operators and its API types;
# operator-framework/operator-controller, api/v1 and internal/.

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

# A CSV counts as installed once it exists, so its phase decides. OLM retries or replaces a failed one.
# Conditions are bad when True, and resolution fails until the catalog is up. An upgrade may await approval for ever.
- apiVersion: operators.coreos.com/v1alpha1
  kind: Subscription
  related: >-
    self.?status.?installedCSV.orValue('') == '' ? {} :
    {'csv': {'apiVersion': 'operators.coreos.com/v1alpha1', 'kind': 'ClusterServiceVersion', 'name': status.installedCSV}}
  suspended: >-
    !self.?status.?installedCSV.hasValue() && self.?status.?conditions.orValue([]).exists(c,
    c.type == 'InstallPlanPending' && c.status == 'True' && c.?reason.orValue('') == 'RequiresApproval')
  failed: >-
    status.?state.orValue('') == 'UpgradeFailed' ||
    status.?conditions.orValue([]).exists(c, c.type in ['InstallPlanFailed', 'BundleUnpackFailed'] && c.status == 'True')
  current: >-
    has(status.installedCSV) && (!has(related.csv) || related.csv.?status.?phase.orValue('') == 'Succeeded') &&
    cel.bind(holding, status.?conditions.orValue([]).filter(c, c.status == 'True'),
    !holding.exists(c, c.type in ['ResolutionFailed', 'BundleUnpacking']) &&
    (status.state == 'AtLatestKnown' || (holding.exists(c, c.type == 'InstallPlanPending') ?
    holding.exists(c, c.?reason.orValue('') == 'RequiresApproval') : self.?spec.?installPlanApproval.orValue('') == 'Manual')))
  message: >-
    related.csv.?status.?phase.orValue('') == 'Succeeded' || status.state == 'UpgradeFailed' ? '' :
    'ClusterServiceVersion/' + status.installedCSV + (has(related.csv.status) ?
    ' is ' + related.csv.status.phase + ': ' + related.csv.status.?message.orValue('') : ' is missing or has no status')

# It reports the state of a gRPC connection, which cannot be made until the catalog's pod has started.
- apiVersion: operators.coreos.com/v1alpha1
  kind: CatalogSource
  failed: status.?reason.orValue('') == 'SpecInvalidError'
  current: >-
    status.connectionState.lastObservedState == 'READY' &&
    self.?spec.?address.orValue('') in ['', status.connectionState.?address.orValue('')]
  message: >-
    has(status.message) ? status.message : status.connectionState.lastObservedState == 'READY' ?
    'the connection is to an earlier address' : 'the connection is ' + status.connectionState.lastObservedState

# Conditions are bad when True. A selector that matches no namespace leaves the status empty.
- apiVersion: operators.coreos.com/v1
  kind: OperatorGroup
  failed: self.?status.?conditions.orValue([]).exists(c, c.type == 'MultipleOperatorGroup' && c.status == 'True')
  current: >-
    !self.?status.?conditions.orValue([]).exists(c, c.status == 'True') &&
    (size(self.?spec.?targetNamespaces.orValue([])) > 0 ? sets.equivalent(spec.targetNamespaces, status.namespaces) :
    self.?spec.?selector.hasValue() || size(status.namespaces) > 0)
  message: >-
    (status.?conditions.orValue([]).filter(c, c.status == 'True').map(c, c.?message.orValue(c.type)) +
    ['OLM has not taken up its target namespaces'])[0]

# These are settings and listings, whose status says nothing about health.
- {apiVersion: operators.coreos.com/v1, kind: OLMConfig, current: 'true'}
- {apiVersion: operators.coreos.com/v1, kind: Operator, current: 'true'}
- {apiVersion: operators.coreos.com/v2, kind: OperatorCondition, current: 'true'}
- {apiVersion: packages.operators.coreos.com/v1, kind: PackageManifest, current: 'true'}

# In OLM v1, Progressing stays True when all is done, and is False when the controller is blocked.
# Installed and Serving may be about an earlier version.
- apiVersion: olm.operatorframework.io/v1
  suspended: self.?spec.?availabilityMode.orValue('') == 'Unavailable' || self.?spec.?lifecycleState.orValue('') == 'Archived'
  failed: status.conditions.exists(c, c.type == 'Progressing' && c.status == 'False')
  current: >-
    status.conditions.exists(c, c.type == 'Progressing' && c.?reason.orValue('') == 'Succeeded') &&
    cel.bind(up, status.conditions.filter(c, c.type in ['Installed', 'Serving', 'Available']),
    size(up) > 0 && up.all(c, c.status == 'True'))
  message: status.conditions.filter(c, c.type == 'Progressing' && c.reason != 'Succeeded')[0].message
