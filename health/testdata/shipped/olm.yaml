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
