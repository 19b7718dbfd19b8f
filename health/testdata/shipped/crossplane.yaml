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
  object: {apiVersion: kubernetes.m.crossplane.io/v1alpha1, kind: ProviderConfig, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: kubernetes.m.crossplane.io/v1alpha1, kind: ClusterProviderConfig, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: helm.crossplane.io/v1beta1, kind: ProviderConfig, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: helm.m.crossplane.io/v1beta1, kind: ProviderConfig, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: helm.m.crossplane.io/v1beta1, kind: ClusterProviderConfig, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: aws.upbound.io/v1beta1, kind: ProviderConfig, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: azure.upbound.io/v1beta1, kind: ProviderConfig, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: gcp.upbound.io/v1beta1, kind: ProviderConfig, metadata: {name: a, generation: 2}}
