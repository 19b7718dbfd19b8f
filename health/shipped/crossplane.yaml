# Source: crossplane/crossplane, apis/ and cluster/crds; package/crds of each provider named below.

# A package needs both Installed and Healthy, for the image that the spec names. It is unhealthy while its pod starts.
- apiVersion: pkg.crossplane.io/v1
  kind: Provider
  suspended: &paused >-
    metadata.?annotations[?'crossplane.io/paused'].orValue('') == 'true'
  current: &installed >-
    ['Installed', 'Healthy'].all(t, status.conditions.exists(c, c.type == t && c.status == 'True' &&
    (!has(c.observedGeneration) || c.observedGeneration >= metadata.?generation.orValue(0)))) &&
    (!has(status.currentIdentifier) || status.currentIdentifier == spec['package'])
- {apiVersion: pkg.crossplane.io/v1, kind: Configuration, suspended: *paused, current: *installed}
- {apiVersion: pkg.crossplane.io/v1, kind: Function, suspended: *paused, current: *installed}

# Established covers the composite kind, and Offered the claim kind where there is one.
- apiVersion: apiextensions.crossplane.io/v1
  kind: CompositeResourceDefinition
  current: >-
    (self.?spec.?claimNames.hasValue() ? ['Established', 'Offered'] : ['Established']).all(t,
    status.conditions.exists(c, c.type == t && c.status == 'True'))

# These have no status.
- {apiVersion: apiextensions.crossplane.io/v1, kind: Composition, current: 'true'}
- {apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, current: 'true'}
- {apiVersion: pkg.crossplane.io/v1beta1, kind: DeploymentRuntimeConfig, current: 'true'}
- {apiVersion: pkg.crossplane.io/v1beta1, kind: ImageConfig, current: 'true'}

# A provider's configuration has a count of its users for a status, and need have no conditions.
- apiVersion: kubernetes.crossplane.io/v1alpha1
  kind: ProviderConfig
  current: &nothingFalse >-
    !self.?status.?conditions.orValue([]).exists(c, c.status == 'False')
- {apiVersion: kubernetes.m.crossplane.io/v1alpha1, kind: ProviderConfig, current: *nothingFalse}
- {apiVersion: kubernetes.m.crossplane.io/v1alpha1, kind: ClusterProviderConfig, current: *nothingFalse}
- {apiVersion: helm.crossplane.io/v1beta1, kind: ProviderConfig, current: *nothingFalse}
- {apiVersion: helm.m.crossplane.io/v1beta1, kind: ProviderConfig, current: *nothingFalse}
- {apiVersion: helm.m.crossplane.io/v1beta1, kind: ClusterProviderConfig, current: *nothingFalse}
- {apiVersion: aws.upbound.io/v1beta1, kind: ProviderConfig, current: *nothingFalse}
- {apiVersion: azure.upbound.io/v1beta1, kind: ProviderConfig, current: *nothingFalse}
- {apiVersion: gcp.upbound.io/v1beta1, kind: ProviderConfig, current: *nothingFalse}
