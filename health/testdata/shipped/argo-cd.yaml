- name: healthy and synced
  state: Available
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: a, generation: 2}
    spec: {source: {path: a}}
    status: {health: {status: Healthy}, sync: {status: Synced, comparedTo: {source: {path: a}}}}
- name: several sources
  state: Available
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: a, generation: 2}
    spec: {sources: [{path: a}, {chart: b}]}
    status:
      health: {status: Healthy}
      sync: {status: Synced, comparedTo: {source: {repoURL: ''}, sources: [{path: a}, {chart: b}]}}
- name: with a warning
  state: Available
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: a, generation: 2}
    spec: {}
    status: {health: {status: Healthy}, sync: {status: Synced}, conditions: [{type: OrphanedResourceWarning}]}
- name: synced to an earlier target
  state: NotYet
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: a, generation: 2}
    spec: {source: {targetRevision: v2}}
    status: {health: {status: Healthy}, sync: {status: Synced, comparedTo: {source: {targetRevision: v1}}}}
- name: out of sync
  state: NotYet
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: a, generation: 2}
    spec: {}
    status: {health: {status: Healthy}, sync: {status: OutOfSync}}
- name: a sync is asked for
  state: NotYet
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: a, generation: 2}
    spec: {}
    operation: {sync: {}}
    status: {health: {status: Healthy}, sync: {status: Synced}}
- name: degraded during a sync
  state: NotYet
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: a, generation: 2}
    spec: {}
    status: {health: {status: Degraded}, sync: {status: Synced}, operationState: {phase: Running}}
- name: the repository cannot be read
  state: NotYet
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: a, generation: 2}
    spec: {}
    status: {health: {status: Healthy}, sync: {status: Unknown}, conditions: [{type: ComparisonError}]}
- name: degraded
  state: Failed
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: a, generation: 2}
    spec: {}
    status: {health: {status: Degraded}, sync: {status: Synced}}
- name: an invalid spec
  state: Failed
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: a, generation: 2}
    spec: {}
    status: {conditions: [{type: InvalidSpecError, message: no such project}]}
- name: a hook failed
  state: Failed
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: a, generation: 2}
    spec: {}
    status:
      health: {status: Healthy}
      sync: {status: Synced, revision: b}
      operationState: {phase: Failed, syncResult: {revision: b}}
- name: a failed sync that was reverted
  state: Available
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: a, generation: 2}
    spec: {}
    status:
      health: {status: Healthy}
      sync: {status: Synced, revision: c}
      operationState: {phase: Failed, syncResult: {revision: b}}
- name: suspended
  state: Suspended
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: a, generation: 2}
    spec: {}
    status: {health: {status: Suspended}}
- name: not reconciled
  state: Suspended
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: a, generation: 2, annotations: {argocd.argoproj.io/skip-reconcile: 'true'}}
- name: no status
  state: NotYet
  object: {apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a, generation: 2}, spec: {}}
- name: up to date
  state: Available
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: ApplicationSet
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: ErrorOccurred, status: 'False'}, {type: ResourcesUpToDate, status: 'True'}]}
- name: rolling out
  state: NotYet
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: ApplicationSet
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: ResourcesUpToDate, status: 'True'}, {type: RolloutProgressing, status: 'True'}]}
- name: a generator failed
  state: Failed
  object:
    apiVersion: argoproj.io/v1alpha1
    kind: ApplicationSet
    metadata: {name: a, generation: 2}
    status: {conditions: [{type: ErrorOccurred, status: 'True'}, {type: ResourcesUpToDate, status: 'False'}]}
- name: no status
  state: Available
  object: {apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: a, generation: 2}}
