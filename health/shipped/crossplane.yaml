# Source: crossplane/crossplane, apis/, cluster/crds and internal/controller; crossplane/crossplane-runtime,
# pkg/reconciler/providerconfig.

# A package needs both Installed and Healthy, for the image that the spec names. It is unhealthy while its pod starts.
# With manual activation, it waits for a person.
- apiVersion: pkg.crossplane.io/v1
  kind: Provider
  suspended: &held >-
    metadata.?annotations[?'crossplane.io/paused'].orValue('') == 'true' ||
    self.?spec.?revisionActivationPolicy.orValue('') == 'Manual' &&
    self.?status.?conditions.orValue([]).exists(c, c.?reason.orValue('') == 'InactivePackageRevision')
  current: &installed >-
    ['Installed', 'Healthy'].all(t, status.conditions.exists(c, c.type == t && c.status == 'True' &&
    (!has(c.observedGeneration) || c.observedGeneration >= metadata.?generation.orValue(0)))) &&
    (!has(status.currentIdentifier) || status.currentIdentifier == spec['package'])
- {apiVersion: pkg.crossplane.io/v1, kind: Configuration, suspended: *held, current: *installed}
- {apiVersion: pkg.crossplane.io/v1, kind: Function, suspended: *held, current: *installed}

# Newer releases split Healthy in two. A configuration has no runtime.
- apiVersion: pkg.crossplane.io/v1
  kind: ProviderRevision
  suspended: &inactive >-
    metadata.?annotations[?'crossplane.io/paused'].orValue('') == 'true' || self.?spec.?desiredState.orValue('') == 'Inactive'
  current: &healthy >-
    (!status.conditions.exists(c, c.type in ['RevisionHealthy', 'RuntimeHealthy']) ? ['Healthy'] :
    kind == 'ConfigurationRevision' ? ['RevisionHealthy'] : ['RevisionHealthy', 'RuntimeHealthy']).all(t,
    status.conditions.exists(c, c.type == t && c.status == 'True' &&
    (!has(c.observedGeneration) || c.observedGeneration >= metadata.?generation.orValue(0))))
- {apiVersion: pkg.crossplane.io/v1, kind: ConfigurationRevision, suspended: *inactive, current: *healthy}
- {apiVersion: pkg.crossplane.io/v1, kind: FunctionRevision, suspended: *inactive, current: *healthy}

# Established covers the composite kind, and Offered the claim kind where there is one.
- apiVersion: apiextensions.crossplane.io/v1
  kind: CompositeResourceDefinition
  current: >-
    (self.?spec.?claimNames.hasValue() ? ['Established', 'Offered'] : ['Established']).all(t,
    status.conditions.exists(c, c.type == t && c.status == 'True'))

# An inactive definition is not meant to have a CRD.
- apiVersion: apiextensions.crossplane.io/v1alpha1
  kind: ManagedResourceDefinition
  current: >-
    self.?spec.?state.orValue('') != 'Active' || status.conditions.exists(c, c.type == 'Established' && c.status == 'True')
- apiVersion: apiextensions.crossplane.io/v1alpha1
  kind: ManagedResourceActivationPolicy
  suspended: &paused >-
    metadata.?annotations[?'crossplane.io/paused'].orValue('') == 'true'
  current: status.conditions.exists(c, c.type == 'Healthy' && c.status == 'True')

# A usage reports an error until the resources that it names exist.
- apiVersion: protection.crossplane.io/v1beta1
  suspended: *paused
  current: &ready >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'Synced' && c.status == 'False')
- {apiVersion: apiextensions.crossplane.io/v1beta1, kind: Usage, suspended: *paused, current: *ready}

# An operation runs once. Succeeded is Unknown while it retries.
- apiVersion: ops.crossplane.io/v1alpha1
  kind: Operation
  suspended: *paused
  final: status.conditions.exists(c, c.type == 'Succeeded' && c.status == 'False')
  current: status.conditions.exists(c, c.type == 'Succeeded' && c.status == 'True')

# These start operations on a schedule or a change.
- apiVersion: ops.crossplane.io/v1alpha1
  suspended: *paused
  failed: status.conditions.exists(c, c.type == 'Scheduling' && c.?reason.orValue('') == 'ScheduleInvalid')
  current: >-
    status.conditions.exists(c, c.type in ['Scheduling', 'Watching'] && c.status == 'True') &&
    !status.conditions.exists(c, c.type == 'Synced' && c.status == 'False')

# These need have no conditions. A False one passes once a function or a dependency is installed.
- apiVersion: apiextensions.crossplane.io/v1
  kind: CompositionRevision
  current: &nothingFalse >-
    !self.?status.?conditions.orValue([]).exists(c, c.status == 'False')
  message: &why status.conditions.filter(c, c.status == 'False')[0].message
- {apiVersion: pkg.crossplane.io/v1beta1, kind: Lock, current: *nothingFalse, message: *why}
- {apiVersion: '*.crossplane.io', kind: StoreConfig, current: *nothingFalse}
- {apiVersion: '*.upbound.io', kind: StoreConfig, current: *nothingFalse}

# These have no status.
- {apiVersion: apiextensions.crossplane.io/v1, kind: Composition, current: 'true'}
- {apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, current: 'true'}
- {apiVersion: pkg.crossplane.io/v1alpha1, kind: ControllerConfig, current: 'true'}
- {apiVersion: pkg.crossplane.io/v1beta1, kind: DeploymentRuntimeConfig, current: 'true'}
- {apiVersion: pkg.crossplane.io/v1beta1, kind: ImageConfig, current: 'true'}
- {apiVersion: '*', kind: ProviderConfigUsage, current: 'true'}

# Each provider picks its own group. Its configuration has at most a count of its users, and need have no conditions.
# Other vendors use the name too, so nothing in the status may complain, and one with other fields must say that it is ready.
- apiVersion: '*'
  kind: ProviderConfig
  failed: &complains >-
    cel.bind(s, self.?status.orValue({}), s.?conditions.orValue([]).exists(c,
    c.type.matches('Fail|Error|Degraded|Stalled|Invalid') ? c.status == 'True' :
    c.status == 'False' && c.?reason.orValue('').matches('Fail|Error|Invalid')) ||
    s.exists(k, k in ['phase', 'state', 'status', 'health'] && type(s[k]) == string && s[k].matches('(?i)fail|error|invalid') ||
    k.matches('(?i)(error|failure)(s|message|reason)?$') && !(s[k] in [null, '', 0, false, [], {}])))
  current: &usable >-
    cel.bind(s, self.?status.orValue({}), s.?conditions.orValue([]).all(c, c.status ==
    (c.type.matches('Fail|Error|Degraded|Stalled|Invalid|^Not|^Un|Progressing|Reconciling|Pending|Terminating') ? 'False' : 'True')) &&
    s.?ready.orValue(true) == true && cel.bind(words, ['phase', 'state', 'status', 'health'].filter(k, k in s),
    words.all(k, type(s[k]) == string && s[k].matches('(?i)^(ready|active|available|healthy|valid|running|succeeded)$')) &&
    (size(words) > 0 || has(s.users) || has(s.ready) || s.all(k, k in ['conditions', 'observedGeneration']) ||
    s.?conditions.orValue([]).exists(c, c.type in ['Ready', 'Available', 'Healthy']))))
- {apiVersion: '*', kind: ClusterProviderConfig, failed: *complains, current: *usable}
