- name: succeeded after a failure
  state: Available
  object:
    apiVersion: operators.coreos.com/v1alpha1
    kind: ClusterServiceVersion
    metadata: {name: a, generation: 2}
    status: {phase: Succeeded, conditions: [{phase: Failed}, {phase: Succeeded}]}
- name: about to install
  state: NotYet
  object:
    apiVersion: operators.coreos.com/v1alpha1
    kind: ClusterServiceVersion
    metadata: {name: a, generation: 2}
    status: {phase: InstallReady}
- name: failed
  state: Failed
  object:
    apiVersion: operators.coreos.com/v1alpha1
    kind: ClusterServiceVersion
    metadata: {name: a, generation: 2}
    status: {phase: Failed}
- name: complete
  state: Available
  object:
    apiVersion: operators.coreos.com/v1alpha1
    kind: InstallPlan
    metadata: {name: a, generation: 2}
    status: {phase: Complete}
- name: needs approval
  state: Suspended
  object:
    apiVersion: operators.coreos.com/v1alpha1
    kind: InstallPlan
    metadata: {name: a, generation: 2}
    spec: {approved: false}
    status: {phase: RequiresApproval}
- name: just approved
  state: NotYet
  object:
    apiVersion: operators.coreos.com/v1alpha1
    kind: InstallPlan
    metadata: {name: a, generation: 2}
    spec: {approved: true}
    status: {phase: RequiresApproval}
- name: failed
  state: Failed
  object:
    apiVersion: operators.coreos.com/v1alpha1
    kind: InstallPlan
    metadata: {name: a, generation: 2}
    status: {phase: Failed}
- name: at the latest version
  state: Available
  object:
    apiVersion: operators.coreos.com/v1alpha1
    kind: Subscription
    metadata: {name: a, generation: 2}
    status: {state: AtLatestKnown, installedCSV: a.v1, conditions: [{type: CatalogSourcesUnhealthy, status: 'False'}]}
- name: an upgrade awaits approval
  state: Available
  object:
    apiVersion: operators.coreos.com/v1alpha1
    kind: Subscription
    metadata: {name: a, generation: 2}
    spec: {installPlanApproval: Manual}
    status: {state: UpgradePending, installedCSV: a.v1}
- name: upgrading
  state: NotYet
  object:
    apiVersion: operators.coreos.com/v1alpha1
    kind: Subscription
    metadata: {name: a, generation: 2}
    status: {state: UpgradePending, installedCSV: a.v1}
- name: the catalog is not up
  state: NotYet
  object:
    apiVersion: operators.coreos.com/v1alpha1
    kind: Subscription
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: ResolutionFailed, status: 'True'}]}
- name: the plan failed
  state: Failed
  object:
    apiVersion: operators.coreos.com/v1alpha1
    kind: Subscription
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: InstallPlanFailed, status: 'True'}]}
- name: connected
  state: Available
  object:
    apiVersion: operators.coreos.com/v1alpha1
    kind: CatalogSource
    metadata: {name: a, generation: 2}
    status: {connectionState: {lastObservedState: READY}}
- name: not connected
  state: NotYet
  object:
    apiVersion: operators.coreos.com/v1alpha1
    kind: CatalogSource
    metadata: {name: a, generation: 2}
    status: {connectionState: {lastObservedState: TRANSIENT_FAILURE}}
- name: its CSV has succeeded
  state: Available
  object:
    apiVersion: operators.coreos.com/v1alpha1
    kind: Subscription
    metadata: {name: a, generation: 2}
    status: {state: AtLatestKnown, installedCSV: a.v1}
  related:
    - apiVersion: operators.coreos.com/v1alpha1
      kind: ClusterServiceVersion
      metadata: {name: a.v1, generation: 3}
      status: {phase: Succeeded}
- name: its CSV has failed
  state: NotYet
  object:
    apiVersion: operators.coreos.com/v1alpha1
    kind: Subscription
    metadata: {name: a, generation: 2}
    status: {state: AtLatestKnown, installedCSV: a.v1}
  related:
    - apiVersion: operators.coreos.com/v1alpha1
      kind: ClusterServiceVersion
      metadata: {name: a.v1, generation: 3}
      status: {phase: Failed, message: the install mode is not supported}
- name: its CSV is gone
  state: NotYet
  object:
    apiVersion: operators.coreos.com/v1alpha1
    kind: Subscription
    metadata: {name: a, generation: 2}
    status: {state: AtLatestKnown, installedCSV: a.v1}
  related: []
- name: the first install awaits approval
  state: Suspended
  object:
    apiVersion: operators.coreos.com/v1alpha1
    kind: Subscription
    metadata: {name: a, generation: 2}
    status: {state: UpgradePending, conditions: [{type: InstallPlanPending, status: 'True', reason: RequiresApproval}]}
- name: an approved upgrade is under way
  state: NotYet
  object:
    apiVersion: operators.coreos.com/v1alpha1
    kind: Subscription
    metadata: {name: a, generation: 2}
    spec: {installPlanApproval: Manual}
    status: {state: UpgradePending, installedCSV: a.v1, conditions: [{type: InstallPlanPending, status: 'True', reason: Installing}]}
- name: an invalid spec
  state: Failed
  object:
    apiVersion: operators.coreos.com/v1alpha1
    kind: CatalogSource
    metadata: {name: a, generation: 2}
    status: {reason: SpecInvalidError, message: no image is given}
- name: connected to an earlier address
  state: NotYet
  object:
    apiVersion: operators.coreos.com/v1alpha1
    kind: CatalogSource
    metadata: {name: a, generation: 2}
    spec: {address: 'b:1'}
    status: {connectionState: {address: 'a:1', lastObservedState: READY}}
- name: all namespaces
  state: Available
  object: {apiVersion: operators.coreos.com/v1, kind: OperatorGroup, metadata: {name: a, generation: 2}, status: {namespaces: ['']}}
- name: no status
  state: NotYet
  object: {apiVersion: operators.coreos.com/v1, kind: OperatorGroup, metadata: {name: a, generation: 2}}
- name: its targets are taken up
  state: Available
  object:
    apiVersion: operators.coreos.com/v1
    kind: OperatorGroup
    metadata: {name: a, generation: 2}
    spec: {targetNamespaces: [b, a]}
    status: {namespaces: [a, b]}
- name: earlier targets
  state: NotYet
  object:
    apiVersion: operators.coreos.com/v1
    kind: OperatorGroup
    metadata: {name: a, generation: 2}
    spec: {targetNamespaces: [b]}
    status: {namespaces: [a]}
- name: a selector that matches nothing
  state: Available
  object:
    apiVersion: operators.coreos.com/v1
    kind: OperatorGroup
    metadata: {name: a, generation: 2}
    spec: {selector: {matchLabels: {a: b}}}
- name: one of two
  state: Failed
  object:
    apiVersion: operators.coreos.com/v1
    kind: OperatorGroup
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: MultipleOperatorGroup, status: 'True'}]}
- name: no status
  state: Available
  object: {apiVersion: operators.coreos.com/v1, kind: OLMConfig, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: operators.coreos.com/v1, kind: Operator, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: operators.coreos.com/v2, kind: OperatorCondition, metadata: {name: a, generation: 2}}
- name: no status
  state: Available
  object: {apiVersion: packages.operators.coreos.com/v1, kind: PackageManifest, metadata: {name: a, generation: 2}}
- name: installed
  state: Available
  object:
    apiVersion: olm.operatorframework.io/v1
    kind: ClusterExtension
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Installed, status: 'True', observedGeneration: 2}, {type: Progressing, status: 'True', reason: Succeeded, observedGeneration: 2}]}
- name: installed for an earlier spec
  state: NotYet
  object:
    apiVersion: olm.operatorframework.io/v1
    kind: ClusterExtension
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Installed, status: 'True', observedGeneration: 1}, {type: Progressing, status: 'True', reason: Succeeded, observedGeneration: 1}]}
- name: an upgrade is retried
  state: NotYet
  object:
    apiVersion: olm.operatorframework.io/v1
    kind: ClusterExtension
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Installed, status: 'True'}, {type: Progressing, status: 'True', reason: Retrying}]}
- name: blocked
  state: Failed
  object:
    apiVersion: olm.operatorframework.io/v1
    kind: ClusterCatalog
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: Serving, status: 'True'}, {type: Progressing, status: 'False', reason: Blocked}]}
- name: switched off
  state: Suspended
  object:
    apiVersion: olm.operatorframework.io/v1
    kind: ClusterCatalog
    metadata: {name: a, generation: 2}
    spec: {availabilityMode: Unavailable}
