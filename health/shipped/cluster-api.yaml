# Source: kubernetes-sigs/cluster-api, api (v1beta1 and v1beta2), the ClusterResourceSet reconciler and the provider contracts;
# the CRDs of kubernetes-sigs/cluster-api-provider-aws, -azure and -vsphere.
# Only v1beta1 has terminal failures. v1beta2 adds conditions that are False at rest, such as RollingOut and ScalingUp.

# The summary is Ready in v1beta1 and Available in v1beta2. The phase Provisioned comes before either.
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: Cluster
  suspended: &paused >-
    self.?spec.?paused.orValue(false) || metadata.?annotations[?'cluster.x-k8s.io/paused'].hasValue() ||
    self.?status.?conditions.orValue([]).exists(c, c.type == 'Paused' && c.status == 'True' &&
    (!has(c.observedGeneration) || c.observedGeneration >= metadata.?generation.orValue(0)))
  inProgress: &changing >-
    status.?conditions.orValue([]).exists(c, c.status == 'True' &&
    c.type in ['RollingOut', 'ScalingUp', 'ScalingDown', 'Remediating', 'Updating'])
  failed: &terminal >-
    status.?phase.orValue('') == 'Failed' || has(status.failureReason) || has(status.failureMessage)
  current: >-
    status.?phase.orValue('Provisioned') == 'Provisioned' && status.conditions.exists(c, c.type in ['Available', 'Ready']) &&
    status.conditions.all(c, !(c.type in ['Available', 'Ready', 'ControlPlaneInitialized', 'TopologyReconciled']) ||
    c.status == 'True' && (!has(c.observedGeneration) || c.observedGeneration >= metadata.?generation.orValue(0)))
  message: &why >-
    has(status.failureMessage) ? status.failureMessage : has(status.failureReason) ? status.failureReason :
    (status.?conditions.orValue([]).filter(c,
    c.type in ['Paused', 'RollingOut', 'ScalingUp', 'ScalingDown', 'Remediating', 'Updating'] ? c.status == 'True' :
    c.type in ['Available', 'Ready', 'ControlPlaneInitialized', 'TopologyReconciled', 'NodeHealthy'] && c.status != 'True').map(c,
    c.type + ' is ' + c.status + ': ' + c.?message.orValue(c.?reason.orValue(''))) +
    [has(status.replicas) ? string(status.?readyReplicas.orValue(0)) + ' of ' + string(status.replicas) + ' machines ready, ' +
    status.?upToDateReplicas.or(status.?updatedReplicas).optMap(n, string(n) + ' up to date, ').orValue('') +
    string(spec.?replicas.orValue(1)) + ' wanted' : 'phase is ' + status.?phase.orValue('Unknown')])[0]

# Running means that the machine has a node, whatever that node's health.
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: Machine
  suspended: *paused
  inProgress: *changing
  failed: *terminal
  current: &running >-
    status.phase == 'Running' &&
    status.?conditions.orValue([]).all(c, !(c.type in ['Available', 'Ready', 'NodeHealthy']) || c.status == 'True')
  message: *why
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachinePool
  suspended: *paused
  inProgress: *changing
  failed: *terminal
  current: *running
  message: *why

# Available holds throughout a rolling update, so the counts decide. v1beta2 renames updatedReplicas to upToDateReplicas.
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachineDeployment
  suspended: *paused
  inProgress: *changing
  failed: *terminal
  current: &rolledOut >-
    [status.?replicas, status.?readyReplicas, status.?upToDateReplicas.or(status.?updatedReplicas)].all(n,
    n.orValue(0) == spec.?replicas.orValue(1)) &&
    status.?conditions.orValue([]).all(c, !(c.type in ['Available', 'Ready']) || c.status == 'True')
  message: *why
- apiVersion: controlplane.cluster.x-k8s.io/v1beta2
  kind: KubeadmControlPlane
  suspended: *paused
  inProgress: *changing
  failed: *terminal
  current: *rolledOut
  message: *why
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachineSet
  suspended: *paused
  inProgress: *changing
  failed: *terminal
  current: >-
    [status.?replicas, status.?readyReplicas].all(n, n.orValue(0) == spec.?replicas.orValue(1))
  message: *why

# Each of these has one deciding condition with a name of its own. RefVersionsUpToDate=False is only advice.
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: ClusterClass
  suspended: *paused
  current: >-
    status.conditions.exists(c, c.type in ['VariablesReady', 'VariablesReconciled'] && c.status == 'True')
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachineHealthCheck
  suspended: *paused
  current: >-
    status.conditions.exists(c, c.type == 'RemediationAllowed' && c.status == 'True')
  message: >-
    (status.conditions.filter(c, c.type == 'RemediationAllowed').map(c,
    c.type + ' is ' + c.status + (has(c.message) ? ': ' + c.message : '')) + [''])[0]
- apiVersion: runtime.cluster.x-k8s.io/v1beta2
  kind: ExtensionConfig
  suspended: *paused
  current: >-
    status.conditions.exists(c, c.type == 'Discovered' && c.status == 'True')

# ResourcesApplied is not written while no cluster matches. The generation advances only on success.
- apiVersion: addons.cluster.x-k8s.io/v1beta2
  kind: ClusterResourceSet
  suspended: *paused
  failed: &wrongSecret >-
    status.?conditions.orValue([]).exists(c, c.?reason.orValue('') == 'WrongSecretType' &&
    (!has(c.observedGeneration) || c.observedGeneration >= metadata.?generation.orValue(0)))
  failedWhileStale: *wrongSecret
  current: >-
    has(status.observedGeneration) && !status.?conditions.orValue([]).exists(c, c.type == 'ResourcesApplied' && c.status != 'True')

# The contract with providers is the flag ready in v1beta1, and one under initialization in v1beta2. Both stay true once set.
# Templates, identities and failure domains are settings, which mostly have no such flag.
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
  suspended: *paused
  failed: &providerFailure self.?status.?failureReason.hasValue() || self.?status.?failureMessage.hasValue()
  current: >-
    kind.matches('(Template|Identity|FailureDomain)$') ? self.?status.?ready.orValue(true) :
    status.?initialization.?provisioned.or(status.?ready).orValue(
    status.?conditions.orValue([]).exists(c, c.type in ['Ready', kind + 'Ready'] && c.status == 'True')) &&
    status.?conditions.orValue([]).all(c, c.type != 'Ready' || c.status == 'True')
  message: &failure status.?failureMessage.or(status.?failureReason).orValue('')
- apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
  kind: KubeadmConfig
  suspended: *paused
  failed: *providerFailure
  current: status.?initialization.?dataSecretCreated.or(status.?ready).orValue(false)
  message: *failure
- {apiVersion: ipam.cluster.x-k8s.io/v1beta2, kind: IPAddressClaim, suspended: *paused, current: status.addressRef.name != ''}

# These have no status.
- {apiVersion: cluster.x-k8s.io/v1beta2, kind: MachineDrainRule, current: 'true'}
- {apiVersion: ipam.cluster.x-k8s.io/v1beta2, kind: IPAddress, current: 'true'}
- {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, current: 'true'}
- {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, current: 'true'}
