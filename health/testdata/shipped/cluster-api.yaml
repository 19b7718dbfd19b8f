- name: at rest
  state: Available
  object:
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    metadata: {name: a, generation: 2}
    status:
      phase: Provisioned
      conditions:
        - {type: Available, status: 'True', observedGeneration: 2}
        - {type: RollingOut, status: 'False', observedGeneration: 2}
        - {type: Paused, status: 'False', observedGeneration: 2}
        - {type: Deleting, status: 'False', observedGeneration: 2}
- name: only provisioned
  state: NotYet
  object:
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    metadata: {name: a, generation: 2}
    status: {phase: Provisioned, conditions: [{type: Available, status: 'False', observedGeneration: 2}]}
- name: rolling out
  state: NotYet
  object:
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Available, status: 'True', observedGeneration: 2}
        - {type: RollingOut, status: 'True', observedGeneration: 2}
- name: an upgrade is pending
  state: NotYet
  object:
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Available, status: 'True', observedGeneration: 2}
        - {type: TopologyReconciled, status: 'False', reason: ClusterUpgrading, observedGeneration: 2}
- name: paused in the spec
  state: Suspended
  object: {apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: a, generation: 2}, spec: {paused: true}}
- name: ready
  state: Available
  object:
    apiVersion: cluster.x-k8s.io/v1beta1
    kind: Cluster
    metadata: {name: a, generation: 2}
    status: {phase: Provisioned, conditions: [{type: Ready, status: 'True'}, {type: ControlPlaneInitialized, status: 'True'}]}
- name: no control plane yet
  state: NotYet
  object:
    apiVersion: cluster.x-k8s.io/v1beta1
    kind: Cluster
    metadata: {name: a, generation: 2}
    status: {phase: Provisioned, conditions: [{type: Ready, status: 'True'}, {type: ControlPlaneInitialized, status: 'False'}]}
- name: a terminal failure
  state: Failed
  object:
    apiVersion: cluster.x-k8s.io/v1beta1
    kind: Cluster
    metadata: {name: a, generation: 2}
    status: {phase: Failed, failureMessage: no such region}
- name: running
  state: Available
  object:
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: Machine
    metadata: {name: a, generation: 2}
    status: {phase: Running, conditions: [{type: Ready, status: 'True'}]}
- name: running
  state: Available
  object:
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: MachinePool
    metadata: {name: a, generation: 2}
    status: {phase: Running, conditions: [{type: Ready, status: 'True'}]}
- name: provisioned
  state: NotYet
  object: {apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, metadata: {name: a, generation: 2}, status: {phase: Provisioned}}
- name: provisioned
  state: NotYet
  object:
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: MachinePool
    metadata: {name: a, generation: 2}
    status: {phase: Provisioned}
- name: its cluster is paused
  state: Suspended
  object:
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: Machine
    metadata: {name: a, generation: 2}
    status: {phase: Running, conditions: [{type: Paused, status: 'True', observedGeneration: 2}]}
- name: its cluster is paused
  state: Suspended
  object:
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: MachinePool
    metadata: {name: a, generation: 2}
    status: {phase: Running, conditions: [{type: Paused, status: 'True', observedGeneration: 2}]}
- name: updating in place
  state: NotYet
  object:
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: Machine
    metadata: {name: a, generation: 2}
    status: {phase: Running, conditions: [{type: Ready, status: 'True'}, {type: Updating, status: 'True'}]}
- name: an unhealthy node
  state: NotYet
  object:
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: Machine
    metadata: {name: a, generation: 2}
    status: {phase: Running, conditions: [{type: Ready, status: 'True'}, {type: NodeHealthy, status: 'False'}]}
- name: a terminal failure
  state: Failed
  object:
    apiVersion: cluster.x-k8s.io/v1beta1
    kind: Machine
    metadata: {name: a, generation: 2}
    status: {failureReason: InvalidConfiguration}
- name: a terminal failure
  state: Failed
  object:
    apiVersion: cluster.x-k8s.io/v1beta1
    kind: MachinePool
    metadata: {name: a, generation: 2}
    status: {failureReason: InvalidConfiguration}
- name: a terminal failure
  state: Failed
  object:
    apiVersion: cluster.x-k8s.io/v1beta1
    kind: MachineSet
    metadata: {name: a, generation: 2}
    status: {failureReason: InvalidConfiguration}
- name: rolled out
  state: Available
  object:
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: MachineDeployment
    metadata: {name: a, generation: 2}
    spec: {replicas: 2}
    status:
      replicas: 2
      readyReplicas: 2
      upToDateReplicas: 2
      conditions: [{type: Available, status: 'True'}, {type: ScalingUp, status: 'False'}]
- name: an old machine is left
  state: NotYet
  object:
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: MachineDeployment
    metadata: {name: a, generation: 2}
    spec: {replicas: 2}
    status: {replicas: 3, readyReplicas: 2, upToDateReplicas: 2, conditions: [{type: Available, status: 'True'}]}
- name: remediating
  state: NotYet
  object:
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: MachineDeployment
    metadata: {name: a, generation: 2}
    spec: {replicas: 2}
    status: {replicas: 2, readyReplicas: 2, upToDateReplicas: 2, conditions: [{type: Remediating, status: 'True'}]}
- name: paused by annotation
  state: Suspended
  object:
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: MachineDeployment
    metadata: {name: a, generation: 2, annotations: {cluster.x-k8s.io/paused: ''}}
- name: no status
  state: NotYet
  object: {apiVersion: cluster.x-k8s.io/v1beta2, kind: MachineDeployment, metadata: {name: a, generation: 2}, spec: {replicas: 0}}
- name: rolled out
  state: Available
  object:
    apiVersion: cluster.x-k8s.io/v1beta1
    kind: MachineDeployment
    metadata: {name: a, generation: 2}
    spec: {replicas: 2}
    status: {phase: Running, replicas: 2, readyReplicas: 2, updatedReplicas: 2}
- name: not updated
  state: NotYet
  object:
    apiVersion: cluster.x-k8s.io/v1beta1
    kind: MachineDeployment
    metadata: {name: a, generation: 2}
    spec: {replicas: 2}
    status: {phase: Running, replicas: 2, readyReplicas: 2, updatedReplicas: 0}
- name: failed
  state: Failed
  object:
    apiVersion: cluster.x-k8s.io/v1beta1
    kind: MachineDeployment
    metadata: {name: a, generation: 2}
    status: {phase: Failed}
- name: rolled out
  state: Available
  object:
    apiVersion: controlplane.cluster.x-k8s.io/v1beta2
    kind: KubeadmControlPlane
    metadata: {name: a, generation: 2}
    spec: {replicas: 3}
    status: {replicas: 3, readyReplicas: 3, upToDateReplicas: 3, conditions: [{type: Available, status: 'True'}]}
- name: scaling up
  state: NotYet
  object:
    apiVersion: controlplane.cluster.x-k8s.io/v1beta2
    kind: KubeadmControlPlane
    metadata: {name: a, generation: 2}
    spec: {replicas: 3}
    status:
      replicas: 1
      readyReplicas: 1
      upToDateReplicas: 1
      conditions: [{type: Available, status: 'True'}, {type: ScalingUp, status: 'True'}]
- name: paused
  state: Suspended
  object:
    apiVersion: controlplane.cluster.x-k8s.io/v1beta2
    kind: KubeadmControlPlane
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Paused, status: 'True'}]}
- name: a terminal failure
  state: Failed
  object:
    apiVersion: controlplane.cluster.x-k8s.io/v1beta1
    kind: KubeadmControlPlane
    metadata: {name: a, generation: 2}
    status: {failureReason: InvalidConfiguration}
- name: ready
  state: Available
  object:
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: MachineSet
    metadata: {name: a, generation: 2}
    spec: {replicas: 2}
    status: {replicas: 2, readyReplicas: 2, conditions: [{type: ScalingUp, status: 'False'}]}
- name: a machine is not ready
  state: NotYet
  object:
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: MachineSet
    metadata: {name: a, generation: 2}
    spec: {replicas: 2}
    status: {replicas: 2, readyReplicas: 1}
- name: with outdated references
  state: Available
  object:
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: ClusterClass
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: VariablesReady, status: 'True'}, {type: RefVersionsUpToDate, status: 'False'}]}
- name: variables are not ready
  state: NotYet
  object:
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: ClusterClass
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: VariablesReady, status: 'False'}]}
- name: may remediate
  state: Available
  object:
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: MachineHealthCheck
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: RemediationAllowed, status: 'True'}]}
- name: may not remediate
  state: NotYet
  object:
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: MachineHealthCheck
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: RemediationAllowed, status: 'False'}]}
- name: no status
  state: Available
  object: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object:
    apiVersion: controlplane.cluster.x-k8s.io/v1beta2
    kind: KubeadmControlPlaneTemplate
    metadata: {name: a, generation: 2}
- name: ready while still provisioning
  state: NotYet
  object:
    apiVersion: cluster.x-k8s.io/v1beta1
    kind: Cluster
    metadata: {name: a, generation: 2}
    status: {phase: Provisioning, conditions: [{type: Ready, status: 'True'}]}
- name: discovered
  state: Available
  object:
    apiVersion: runtime.cluster.x-k8s.io/v1beta2
    kind: ExtensionConfig
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Discovered, status: 'True'}]}
- name: no cluster matches
  state: Available
  object:
    apiVersion: addons.cluster.x-k8s.io/v1beta2
    kind: ClusterResourceSet
    metadata: {name: a, generation: 2}
    status: {observedGeneration: 2}
- name: not applied
  state: NotYet
  object:
    apiVersion: addons.cluster.x-k8s.io/v1beta2
    kind: ClusterResourceSet
    metadata: {name: a, generation: 2}
    status: {observedGeneration: 2, conditions: [{type: ResourcesApplied, status: 'False', reason: NotApplied}]}
- name: a Secret of the wrong type
  state: Failed
  object:
    apiVersion: addons.cluster.x-k8s.io/v1beta2
    kind: ClusterResourceSet
    metadata: {name: a, generation: 2}
    status: {observedGeneration: 1, conditions: [{type: ResourcesApplied, status: 'False', reason: WrongSecretType}]}
- name: a template
  state: Available
  object: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSMachineTemplate, metadata: {name: a, generation: 2}}
- name: no status
  state: NotYet
  object: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSCluster, metadata: {name: a, generation: 2}}
- name: ready
  state: Available
  object:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
    kind: AWSCluster
    metadata: {name: a, generation: 2}
    status: {ready: true}
- name: provisioned
  state: Available
  object:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
    kind: VSphereMachine
    metadata: {name: a, generation: 2}
    status: {initialization: {provisioned: true}}
- name: no longer ready
  state: NotYet
  object:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
    kind: AWSCluster
    metadata: {name: a, generation: 2}
    status: {ready: true, conditions: [{type: Ready, status: 'False'}]}
- name: only a condition
  state: Available
  object:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
    kind: ROSANetwork
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: ROSANetworkReady, status: 'True'}]}
- name: a terminal failure
  state: Failed
  object:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
    kind: AWSMachine
    metadata: {name: a, generation: 2}
    status: {ready: false, failureReason: CreateError}
- name: has its Secret
  state: Available
  object:
    apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
    kind: KubeadmConfig
    metadata: {name: a, generation: 2}
    status: {initialization: {dataSecretCreated: true}}
- name: has no Secret yet
  state: NotYet
  object:
    apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
    kind: KubeadmConfig
    metadata: {name: a, generation: 2}
    status: {ready: false}
- name: has an address
  state: Available
  object:
    apiVersion: ipam.cluster.x-k8s.io/v1beta2
    kind: IPAddressClaim
    metadata: {name: a, generation: 2}
    status: {addressRef: {name: a}}
- name: no status
  state: Available
  object: {apiVersion: ipam.cluster.x-k8s.io/v1beta2, kind: IPAddress, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: cluster.x-k8s.io/v1beta2, kind: MachineDrainRule, metadata: {name: a, generation: 2}}
