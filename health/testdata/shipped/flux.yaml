- name: OCI with no status
  state: Available
  object: {apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: a, generation: 2}, spec: {type: oci}}
- name: OCI with an emptied status
  state: Available
  object:
    apiVersion: source.toolkit.fluxcd.io/v1
    kind: HelmRepository
    metadata: {name: a, generation: 2}
    spec: {type: oci}
    status: {}
- name: index fetched
  state: Available
  object:
    apiVersion: source.toolkit.fluxcd.io/v1
    kind: HelmRepository
    metadata: {name: a, generation: 2}
    spec: {}
    status: {conditions: [{type: Ready, status: 'True', observedGeneration: 2}]}
- name: not OCI, with no status
  state: NotYet
  object: {apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: a, generation: 2}, spec: {}}
- name: fetching a new index
  state: NotYet
  object:
    apiVersion: source.toolkit.fluxcd.io/v1
    kind: HelmRepository
    metadata: {name: a, generation: 2}
    spec: {}
    status:
      conditions:
        - {type: Ready, status: 'True', observedGeneration: 2}
        - {type: Reconciling, status: 'True', observedGeneration: 2}
- name: the fetch failed
  state: Failed
  object:
    apiVersion: source.toolkit.fluxcd.io/v1
    kind: HelmRepository
    metadata: {name: a, generation: 2}
    spec: {}
    status:
      conditions:
        - {type: Ready, status: 'False', reason: Failed, observedGeneration: 2}
        - {type: FetchFailed, status: 'True', observedGeneration: 2}
- name: suspended
  state: Suspended
  object:
    apiVersion: source.toolkit.fluxcd.io/v1
    kind: HelmRepository
    metadata: {name: a, generation: 2}
    spec: {suspend: true}
- name: released, with a test failure ignored
  state: Available
  object:
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Ready, status: 'True', observedGeneration: 2}
        - {type: TestSuccess, status: 'False', reason: TestFailed, observedGeneration: 2}
- name: an install that will be retried
  state: NotYet
  object:
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Ready, status: 'False', reason: InstallFailed, observedGeneration: 2}
        - {type: Reconciling, status: 'True', observedGeneration: 2}
- name: waiting for the chart
  state: NotYet
  object:
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: ArtifactFailed, observedGeneration: 2}]}
- name: out of retries
  state: Failed
  final: true
  object:
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata: {name: a, generation: 2}
    status:
      conditions:
        - {type: Ready, status: 'False', reason: RollbackSucceeded, observedGeneration: 2}
        - {type: Stalled, status: 'True', reason: RetriesExceeded, observedGeneration: 2}
- name: an upgrade with no retry
  state: Failed
  object:
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False', reason: UpgradeFailed, observedGeneration: 2}]}
- name: suspended
  state: Suspended
  object: {apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: a, generation: 2}, spec: {suspend: true}}
- name: no status
  state: Available
  object: {apiVersion: notification.toolkit.fluxcd.io/v1beta3, kind: Alert, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: notification.toolkit.fluxcd.io/v1beta3, kind: Provider, metadata: {name: a, generation: 2}}
- name: suspended
  state: Suspended
  object:
    apiVersion: notification.toolkit.fluxcd.io/v1beta3
    kind: Alert
    metadata: {name: a, generation: 2}
    spec: {suspend: true}
- name: suspended
  state: Suspended
  object:
    apiVersion: notification.toolkit.fluxcd.io/v1beta3
    kind: Provider
    metadata: {name: a, generation: 2}
    spec: {suspend: true}
- name: not ready in an earlier version
  state: NotYet
  object:
    apiVersion: notification.toolkit.fluxcd.io/v1beta2
    kind: Alert
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'False'}]}
- name: applied
  state: Available
  object:
    apiVersion: kustomize.toolkit.fluxcd.io/v1
    kind: Kustomization
    metadata: {name: a, generation: 2}
    status: {observedGeneration: 2, conditions: [{type: Ready, status: 'True', observedGeneration: 2}]}
- name: not seen yet
  state: NotYet
  object:
    apiVersion: kustomize.toolkit.fluxcd.io/v1
    kind: Kustomization
    metadata: {name: a, generation: 2}
    status: {observedGeneration: -1}
- name: no Ready condition yet
  state: NotYet
  object:
    apiVersion: source.toolkit.fluxcd.io/v1
    kind: GitRepository
    metadata: {name: a, generation: 2}
    status: {observedGeneration: 2}
- name: the first build fails
  state: Failed
  object:
    apiVersion: kustomize.toolkit.fluxcd.io/v1
    kind: Kustomization
    metadata: {name: a, generation: 2}
    status: {observedGeneration: -1, conditions: [{type: Ready, status: 'False', reason: BuildFailed, observedGeneration: 2}, {type: Reconciling, status: 'True', observedGeneration: 2}]}
- name: an earlier spec failed to build
  state: NotYet
  object:
    apiVersion: kustomize.toolkit.fluxcd.io/v1
    kind: Kustomization
    metadata: {name: a, generation: 2}
    status: {observedGeneration: -1, conditions: [{type: Ready, status: 'False', reason: BuildFailed, observedGeneration: 1}]}
- name: waiting for its source
  state: NotYet
  object:
    apiVersion: kustomize.toolkit.fluxcd.io/v1
    kind: Kustomization
    metadata: {name: a, generation: 2}
    status: {observedGeneration: -1, conditions: [{type: Ready, status: 'False', reason: ArtifactFailed, observedGeneration: 2}]}
- name: waiting for a dependency
  state: NotYet
  object:
    apiVersion: kustomize.toolkit.fluxcd.io/v1
    kind: Kustomization
    metadata: {name: a, generation: 2}
    status: {observedGeneration: 1, conditions: [{type: Ready, status: 'False', reason: DependencyNotReady, observedGeneration: 2}]}
- name: suspended
  state: Suspended
  object:
    apiVersion: kustomize.toolkit.fluxcd.io/v1
    kind: Kustomization
    metadata: {name: a, generation: 2}
    spec: {suspend: true}
- name: waiting for its repository
  state: NotYet
  object:
    apiVersion: source.toolkit.fluxcd.io/v1
    kind: HelmChart
    metadata: {name: a, generation: 2}
    status: {observedGeneration: -1, conditions: [{type: Ready, status: 'False', reason: NoSourceArtifact, observedGeneration: 2}, {type: FetchFailed, status: 'True', observedGeneration: 2}]}
- name: the first fetch fails
  state: Failed
  object:
    apiVersion: source.toolkit.fluxcd.io/v1
    kind: HelmRepository
    metadata: {name: a, generation: 2}
    status: {observedGeneration: -1, conditions: [{type: Ready, status: 'False', reason: Failed, observedGeneration: 2}]}
- name: stalled
  state: Failed
  final: true
  object:
    apiVersion: source.toolkit.fluxcd.io/v1
    kind: OCIRepository
    metadata: {name: a, generation: 2}
    status: {observedGeneration: 2, conditions: [{type: Stalled, status: 'True', reason: URLInvalid, observedGeneration: 2}]}
- name: an earlier spec stalled
  state: NotYet
  object:
    apiVersion: source.toolkit.fluxcd.io/v1
    kind: OCIRepository
    metadata: {name: a, generation: 2}
    status: {observedGeneration: 1, conditions: [{type: Stalled, status: 'True', reason: URLInvalid, observedGeneration: 1}]}
- name: ready
  state: Available
  object:
    apiVersion: source.extensions.fluxcd.io/v1beta1
    kind: ArtifactGenerator
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Ready, status: 'True', observedGeneration: 2}]}
- name: disabled
  state: Suspended
  object:
    apiVersion: source.extensions.fluxcd.io/v1beta1
    kind: ArtifactGenerator
    metadata: {name: a, generation: 2, annotations: {source.extensions.fluxcd.io/reconcile: disabled}}
    status: {conditions: [{type: Ready, status: 'True', observedGeneration: 2}]}
- name: an OCI repository with the default status of its CRD
  state: Available
  object: {apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: a, generation: 2}, spec: {type: oci}, status: {observedGeneration: -1}}
