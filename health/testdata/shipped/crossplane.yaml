- name: installed and healthy
  state: Available
  object:
    apiVersion: pkg.crossplane.io/v1
    kind: Provider
    metadata: {name: a, generation: 2}
    spec: {package: 'a:v2'}
    status: {currentIdentifier: 'a:v2', conditions: [{type: Installed, status: 'True'}, {type: Healthy, status: 'True'}]}
- name: installed and healthy
  state: Available
  object:
    apiVersion: pkg.crossplane.io/v1
    kind: Configuration
    metadata: {name: a, generation: 2}
    spec: {package: 'a:v2'}
    status: {currentIdentifier: 'a:v2', conditions: [{type: Installed, status: 'True'}, {type: Healthy, status: 'True'}]}
- name: installed and healthy
  state: Available
  object:
    apiVersion: pkg.crossplane.io/v1
    kind: Function
    metadata: {name: a, generation: 2}
    spec: {package: 'a:v2'}
    status: {currentIdentifier: 'a:v2', conditions: [{type: Installed, status: 'True'}, {type: Healthy, status: 'True'}]}
- name: starting
  state: NotYet
  object:
    apiVersion: pkg.crossplane.io/v1
    kind: Provider
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Installed, status: 'True'}, {type: Healthy, status: 'False', reason: UnhealthyPackageRevision}]}
- name: starting
  state: NotYet
  object:
    apiVersion: pkg.crossplane.io/v1
    kind: Configuration
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Installed, status: 'True'}, {type: Healthy, status: 'False', reason: UnhealthyPackageRevision}]}
- name: starting
  state: NotYet
  object:
    apiVersion: pkg.crossplane.io/v1
    kind: Function
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Installed, status: 'True'}, {type: Healthy, status: 'False', reason: UnhealthyPackageRevision}]}
- name: paused
  state: Suspended
  object:
    apiVersion: pkg.crossplane.io/v1
    kind: Provider
    metadata: {name: a, generation: 2, annotations: {crossplane.io/paused: 'true'}}
- name: paused
  state: Suspended
  object:
    apiVersion: pkg.crossplane.io/v1
    kind: Configuration
    metadata: {name: a, generation: 2, annotations: {crossplane.io/paused: 'true'}}
- name: paused
  state: Suspended
  object:
    apiVersion: pkg.crossplane.io/v1
    kind: Function
    metadata: {name: a, generation: 2, annotations: {crossplane.io/paused: 'true'}}
- name: healthy for an earlier image
  state: NotYet
  object:
    apiVersion: pkg.crossplane.io/v1
    kind: Provider
    metadata: {name: a, generation: 2}
    spec: {package: 'a:v2'}
    status: {currentIdentifier: 'a:v1', conditions: [{type: Installed, status: 'True'}, {type: Healthy, status: 'True'}]}
- name: healthy for an earlier spec
  state: NotYet
  object:
    apiVersion: pkg.crossplane.io/v1
    kind: Provider
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Installed, status: 'True', observedGeneration: 1}
        - {type: Healthy, status: 'True', observedGeneration: 1}
- name: established
  state: Available
  object:
    apiVersion: apiextensions.crossplane.io/v1
    kind: CompositeResourceDefinition
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Established, status: 'True'}]}
- name: its claim is not offered
  state: NotYet
  object:
    apiVersion: apiextensions.crossplane.io/v1
    kind: CompositeResourceDefinition
    metadata: {name: a, generation: 2}
    spec: {claimNames: {kind: A}}
    status: {conditions: [{type: Established, status: 'True'}]}
- name: its claim is offered
  state: Available
  object:
    apiVersion: apiextensions.crossplane.io/v1
    kind: CompositeResourceDefinition
    metadata: {name: a, generation: 2}
    spec: {claimNames: {kind: A}}
    status: {conditions: [{type: Established, status: 'True'}, {type: Offered, status: 'True'}]}
- name: no status
  state: Available
  object: {apiVersion: apiextensions.crossplane.io/v1, kind: Composition, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: pkg.crossplane.io/v1beta1, kind: DeploymentRuntimeConfig, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: pkg.crossplane.io/v1beta1, kind: ImageConfig, metadata: {name: a, generation: 2}}
- name: in use
  state: Available
  object:
    apiVersion: kubernetes.crossplane.io/v1alpha1
    kind: ProviderConfig
    metadata: {name: a, generation: 2}
    status: {users: 3}
- name: a condition is False
  state: NotYet
  object:
    apiVersion: kubernetes.crossplane.io/v1alpha1
    kind: ProviderConfig
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False'}]}
- name: no status
  state: Available
  object: {apiVersion: yandex-cloud.jet.crossplane.io/v1beta1, kind: ProviderConfig, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: aws.m.upbound.io/v1beta1, kind: ClusterProviderConfig, metadata: {name: a, generation: 2}}
- name: another vendor's, ready
  state: Available
  object:
    apiVersion: example.com/v1
    kind: ProviderConfig
    metadata: {name: a, generation: 2}
    status: {endpoint: b, conditions: [{type: Ready, status: 'True'}, {type: Degraded, status: 'False'}]}
- name: another vendor's, degraded
  state: Failed
  object:
    apiVersion: example.com/v1
    kind: ProviderConfig
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Degraded, status: 'True'}]}
- name: another vendor's, with a failed check
  state: Failed
  object:
    apiVersion: example.com/v1
    kind: ProviderConfig
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: AuthFailed}]}
- name: another vendor's, in a failed phase
  state: Failed
  object: {apiVersion: example.com/v1, kind: ProviderConfig, metadata: {name: a, generation: 2}, status: {phase: Failed}}
- name: another vendor's, with an error
  state: Failed
  object: {apiVersion: example.com/v1, kind: ProviderConfig, metadata: {name: a, generation: 2}, status: {lastError: denied}}
- name: another vendor's, pending
  state: NotYet
  object: {apiVersion: example.com/v1, kind: ProviderConfig, metadata: {name: a, generation: 2}, status: {phase: Pending}}
- name: another vendor's, not ready
  state: NotYet
  object: {apiVersion: example.com/v1, kind: ProviderConfig, metadata: {name: a, generation: 2}, status: {ready: false}}
- name: another vendor's, with unknown fields
  state: NotYet
  object: {apiVersion: example.com/v1, kind: ProviderConfig, metadata: {name: a, generation: 2}, status: {connected: false}}
- name: waiting to be activated
  state: Suspended
  object:
    apiVersion: pkg.crossplane.io/v1
    kind: Provider
    metadata: {name: a, generation: 2}
    spec: {revisionActivationPolicy: Manual}
    status: {conditions: [{type: Installed, status: 'False', reason: InactivePackageRevision}]}
- name: healthy
  state: Available
  object:
    apiVersion: pkg.crossplane.io/v1
    kind: ProviderRevision
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: RevisionHealthy, status: 'True'}, {type: RuntimeHealthy, status: 'True'}]}
- name: its runtime has not reported
  state: NotYet
  object:
    apiVersion: pkg.crossplane.io/v1
    kind: ProviderRevision
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: RevisionHealthy, status: 'True'}]}
- name: inactive
  state: Suspended
  object:
    apiVersion: pkg.crossplane.io/v1
    kind: ProviderRevision
    metadata: {name: a, generation: 2}
    spec: {desiredState: Inactive}
- name: healthy
  state: Available
  object:
    apiVersion: pkg.crossplane.io/v1
    kind: ConfigurationRevision
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: RevisionHealthy, status: 'True'}]}
- name: healthy in an older release
  state: Available
  object:
    apiVersion: pkg.crossplane.io/v1
    kind: FunctionRevision
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Healthy, status: 'True'}]}
- name: inactive
  state: Available
  object:
    apiVersion: apiextensions.crossplane.io/v1alpha1
    kind: ManagedResourceDefinition
    metadata: {name: a, generation: 2}
    spec: {state: Inactive}
    status: {conditions: [{type: Established, status: 'False'}]}
- name: being activated
  state: NotYet
  object:
    apiVersion: apiextensions.crossplane.io/v1alpha1
    kind: ManagedResourceDefinition
    metadata: {name: a, generation: 2}
    spec: {state: Active}
    status: {conditions: [{type: Established, status: 'False'}]}
- name: healthy
  state: Available
  object:
    apiVersion: apiextensions.crossplane.io/v1alpha1
    kind: ManagedResourceActivationPolicy
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Healthy, status: 'True'}]}
- name: ready
  state: Available
  object:
    apiVersion: protection.crossplane.io/v1beta1
    kind: ClusterUsage
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}]}
- name: ready
  state: Available
  object:
    apiVersion: apiextensions.crossplane.io/v1alpha1
    kind: Usage
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True'}]}
- name: succeeded
  state: Available
  object:
    apiVersion: ops.crossplane.io/v1alpha1
    kind: Operation
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Succeeded, status: 'True'}]}
- name: retrying
  state: NotYet
  object:
    apiVersion: ops.crossplane.io/v1alpha1
    kind: Operation
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Succeeded, status: 'Unknown'}, {type: Synced, status: 'False', reason: ReconcileError}]}
- name: out of retries
  state: Failed
  final: true
  object:
    apiVersion: ops.crossplane.io/v1alpha1
    kind: Operation
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Succeeded, status: 'False', reason: PipelineError}]}
- name: watching
  state: Available
  object:
    apiVersion: ops.crossplane.io/v1alpha1
    kind: WatchOperation
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Watching, status: 'True'}]}
- name: an invalid schedule
  state: Failed
  object:
    apiVersion: ops.crossplane.io/v1alpha1
    kind: CronOperation
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Scheduling, status: 'False', reason: ScheduleInvalid}]}
- name: a function is missing
  state: NotYet
  object:
    apiVersion: apiextensions.crossplane.io/v1
    kind: CompositionRevision
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: ValidPipeline, status: 'False', reason: MissingCapabilities}]}
- name: no status
  state: Available
  object: {apiVersion: apiextensions.crossplane.io/v1, kind: CompositionRevision, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: pkg.crossplane.io/v1beta1, kind: Lock, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: secrets.crossplane.io/v1alpha1, kind: StoreConfig, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: aws.upbound.io/v1alpha1, kind: StoreConfig, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: pkg.crossplane.io/v1alpha1, kind: ControllerConfig, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: aws.upbound.io/v1beta1, kind: ProviderConfigUsage, metadata: {name: a, generation: 2}}
