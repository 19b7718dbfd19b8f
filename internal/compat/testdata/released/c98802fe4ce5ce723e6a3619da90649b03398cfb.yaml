apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: Work
metadata:
  creationTimestamp: "2026-01-01T00:00:00Z"
  finalizers:
  - kubernetes-fleet.io/work-cleanup
  generation: 1
  labels:
    app: caches
  managedFields:
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:app: {}
      f:spec:
        f:workload:
          f:manifests: {}
    manager: test
    operation: Apply
    time: "2026-01-01T00:00:00Z"
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          .: {}
          v:"kubernetes-fleet.io/work-cleanup": {}
    manager: upyet
    operation: Update
    time: "2026-01-01T00:00:00Z"
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:conditions: {}
        f:manifestConditions: {}
    manager: upyet
    operation: Update
    subresource: status
    time: "2026-01-01T00:00:00Z"
  name: caches
  namespace: fleet-member-edge
  uid: uid(Work/caches)
spec:
  workload:
    manifests:
    - apiVersion: example.com/v1
      kind: Cache
      metadata:
        labels:
          app: warming
        name: warming
        namespace: shop
      spec:
        state: warming
    - apiVersion: example.com/v1
      kind: Cache
      metadata:
        labels:
          app: paused
        name: paused
        namespace: shop
      spec:
        state: paused
    - apiVersion: example.com/v1
      kind: Cache
      metadata:
        labels:
          app: corrupt
        name: corrupt
        namespace: shop
      spec:
        state: corrupt
    - apiVersion: example.com/v1
      kind: Cache
      metadata:
        labels:
          app: mistyped
        name: mistyped
        namespace: shop
      spec:
        shards: many
        state: warm
status:
  conditions:
  - lastTransitionTime: "2026-01-01T00:00:00Z"
    message: 4 of 4 manifests are applied
    observedGeneration: 1
    reason: AllManifestsApplied
    status: "True"
    type: Applied
  - lastTransitionTime: "2026-01-01T00:00:00Z"
    message: '0 of 4 manifests are available; Cache shop/warming: NotYet (NotReady):
      it is warming'
    observedGeneration: 1
    reason: SomeManifestsAreNotAvailable
    status: "False"
    type: Available
  manifestConditions:
  - conditions:
    - lastTransitionTime: "2026-01-01T00:00:00Z"
      message: applied
      observedGeneration: 1
      reason: Applied
      status: "True"
      type: Applied
    - lastTransitionTime: "2026-01-01T00:00:00Z"
      message: 'NotYet (NotReady): it is warming'
      observedGeneration: 1
      reason: ManifestNotAvailableYet
      status: "False"
      type: Available
    identifier:
      group: example.com
      kind: Cache
      name: warming
      namespace: shop
      ordinal: 0
      resource: caches
      version: v1
  - conditions:
    - lastTransitionTime: "2026-01-01T00:00:00Z"
      message: applied
      observedGeneration: 1
      reason: Applied
      status: "True"
      type: Applied
    - lastTransitionTime: "2026-01-01T00:00:00Z"
      message: 'Suspended (Paused): it is paused'
      observedGeneration: 1
      reason: ManifestNotAvailableYet
      status: "False"
      type: Available
    identifier:
      group: example.com
      kind: Cache
      name: paused
      namespace: shop
      ordinal: 1
      resource: caches
      version: v1
  - conditions:
    - lastTransitionTime: "2026-01-01T00:00:00Z"
      message: applied
      observedGeneration: 1
      reason: Applied
      status: "True"
      type: Applied
    - lastTransitionTime: "2026-01-01T00:00:00Z"
      message: 'Failed (ReportedFailure): it is corrupt'
      observedGeneration: 1
      reason: ManifestNotAvailableYet
      status: "False"
      type: Available
    identifier:
      group: example.com
      kind: Cache
      name: corrupt
      namespace: shop
      ordinal: 2
      resource: caches
      version: v1
  - conditions:
    - lastTransitionTime: "2026-01-01T00:00:00Z"
      message: applied
      observedGeneration: 1
      reason: Applied
      status: "True"
      type: Applied
    - lastTransitionTime: "2026-01-01T00:00:00Z"
      message: 'Unknown (RuleError): the current expression of the rule at rules/list.yaml:2
        cannot be evaluated: no such overload'
      observedGeneration: 1
      reason: Failed
      status: "False"
      type: Available
    identifier:
      group: example.com
      kind: Cache
      name: mistyped
      namespace: shop
      ordinal: 3
      resource: caches
      version: v1
---
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: Work
metadata:
  creationTimestamp: "2026-01-01T00:00:00Z"
  generation: 1
  labels:
    app: compared
  managedFields:
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:app: {}
      f:spec:
        f:applyStrategy:
          f:type: {}
        f:workload:
          f:manifests: {}
    manager: test
    operation: Apply
    time: "2026-01-01T00:00:00Z"
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:conditions: {}
        f:manifestConditions: {}
    manager: upyet
    operation: Update
    subresource: status
    time: "2026-01-01T00:00:00Z"
  name: compared
  namespace: fleet-member-edge
  uid: uid(Work/compared)
spec:
  applyStrategy:
    type: ReportDiff
  workload:
    manifests:
    - apiVersion: v1
      data:
        of: hub
      kind: ConfigMap
      metadata:
        name: bystander
        namespace: shop
status:
  conditions:
  - lastTransitionTime: "2026-01-01T00:00:00Z"
    message: 1 of 1 manifests are compared, with differences in 1
    observedGeneration: 1
    reason: AllManifestsDiffReported
    status: "True"
    type: DiffReported
  manifestConditions:
  - conditions:
    - lastTransitionTime: "2026-01-01T00:00:00Z"
      message: differs on the member, first in /data/of
      reason: FoundDiff
      status: "True"
      type: DiffReported
    diffDetails:
      firstDiffedObservedTime: "2026-01-01T00:00:00Z"
      observationTime: "2026-01-01T00:00:00Z"
      observedDiffs:
      - path: /data/of
        valueInHub: hub
        valueInMember: member
    identifier:
      kind: ConfigMap
      name: bystander
      namespace: shop
      ordinal: 0
      resource: configmaps
      version: v1
---
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: Work
metadata:
  creationTimestamp: "2026-01-01T00:00:00Z"
  finalizers:
  - kubernetes-fleet.io/work-cleanup
  generation: 1
  managedFields:
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels: {}
      f:spec:
        f:workload:
          f:manifests: {}
    manager: test
    operation: Apply
    time: "2026-01-01T00:00:00Z"
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          .: {}
          v:"kubernetes-fleet.io/work-cleanup": {}
    manager: upyet
    operation: Update
    time: "2026-01-01T00:00:00Z"
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:conditions: {}
        f:manifestConditions: {}
    manager: upyet
    operation: Update
    subresource: status
    time: "2026-01-01T00:00:00Z"
  name: long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-name
  namespace: fleet-member-edge
  uid: uid(Work/long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-name)
spec:
  workload:
    manifests:
    - apiVersion: v1
      data: {}
      kind: ConfigMap
      metadata:
        name: of-long-name
        namespace: shop
status:
  conditions:
  - lastTransitionTime: "2026-01-01T00:00:00Z"
    message: 1 of 1 manifests are applied
    observedGeneration: 1
    reason: AllManifestsApplied
    status: "True"
    type: Applied
  - lastTransitionTime: "2026-01-01T00:00:00Z"
    message: 1 of 1 manifests are available
    observedGeneration: 1
    reason: AllManifestsAvailable
    status: "True"
    type: Available
  manifestConditions:
  - conditions:
    - lastTransitionTime: "2026-01-01T00:00:00Z"
      message: applied
      reason: Applied
      status: "True"
      type: Applied
    - lastTransitionTime: "2026-01-01T00:00:00Z"
      message: exists
      reason: Available
      status: "True"
      type: Available
    identifier:
      kind: ConfigMap
      name: of-long-name
      namespace: shop
      ordinal: 0
      resource: configmaps
      version: v1
---
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: Work
metadata:
  creationTimestamp: "2026-01-01T00:00:00Z"
  finalizers:
  - kubernetes-fleet.io/work-cleanup
  generation: 1
  labels:
    app: refused
  managedFields:
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:app: {}
      f:spec:
        f:applyStrategy:
          f:whenToTakeOver: {}
        f:workload:
          f:manifests: {}
    manager: test
    operation: Apply
    time: "2026-01-01T00:00:00Z"
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          .: {}
          v:"kubernetes-fleet.io/work-cleanup": {}
    manager: upyet
    operation: Update
    time: "2026-01-01T00:00:00Z"
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:conditions: {}
        f:manifestConditions: {}
    manager: upyet
    operation: Update
    subresource: status
    time: "2026-01-01T00:00:00Z"
  name: refused
  namespace: fleet-member-edge
  uid: uid(Work/refused)
spec:
  applyStrategy:
    whenToTakeOver: Never
  workload:
    manifests:
    - apiVersion: v1
      data: {}
      kind: ConfigMap
      metadata:
        name: bystander
        namespace: shop
status:
  conditions:
  - lastTransitionTime: "2026-01-01T00:00:00Z"
    message: '0 of 1 manifests are applied; ConfigMap shop/bystander: Failed (AlreadyExists):
      the object exists, and whenToTakeOver is Never; delete it on the member, or
      allow the take-over'
    observedGeneration: 1
    reason: SomeManifestsAreNotApplied
    status: "False"
    type: Applied
  - lastTransitionTime: "2026-01-01T00:00:00Z"
    message: '0 of 1 manifests are available; ConfigMap shop/bystander: not applied'
    observedGeneration: 1
    reason: SomeManifestsAreNotAvailable
    status: "False"
    type: Available
  manifestConditions:
  - conditions:
    - lastTransitionTime: "2026-01-01T00:00:00Z"
      message: 'Failed (AlreadyExists): the object exists, and whenToTakeOver is Never;
        delete it on the member, or allow the take-over'
      reason: NotTakenOver
      status: "False"
      type: Applied
    identifier:
      kind: ConfigMap
      name: bystander
      namespace: shop
      ordinal: 0
      resource: configmaps
      version: v1
---
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: Work
metadata:
  creationTimestamp: "2026-01-01T00:00:00Z"
  finalizers:
  - kubernetes-fleet.io/work-cleanup
  generation: 1
  labels:
    app: shop
  managedFields:
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:app: {}
      f:spec:
        f:applyStrategy:
          f:allowCoOwnership: {}
          f:type: {}
        f:workload:
          f:manifests: {}
    manager: test
    operation: Apply
    time: "2026-01-01T00:00:00Z"
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          .: {}
          v:"kubernetes-fleet.io/work-cleanup": {}
    manager: upyet
    operation: Update
    time: "2026-01-01T00:00:00Z"
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:conditions: {}
        f:manifestConditions: {}
    manager: upyet
    operation: Update
    subresource: status
    time: "2026-01-01T00:00:00Z"
  name: shop
  namespace: fleet-member-edge
  uid: uid(Work/shop)
spec:
  applyStrategy:
    allowCoOwnership: true
    type: ServerSideApply
  workload:
    manifests:
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: shopper
      rules:
      - apiGroups:
        - ""
        resources:
        - pods
        verbs:
        - get
    - apiVersion: v1
      data:
        of-shop: a
      kind: ConfigMap
      metadata:
        name: shared
        namespace: shop
    - apiVersion: v1
      data:
        colour: blue
        size: small
      kind: ConfigMap
      metadata:
        name: settings
        namespace: shop
    - apiVersion: v1
      data: {}
      kind: ConfigMap
      metadata:
        name: retired
        namespace: shop
status:
  conditions:
  - lastTransitionTime: "2026-01-01T00:00:00Z"
    message: 4 of 4 manifests are applied
    observedGeneration: 1
    reason: AllManifestsApplied
    status: "True"
    type: Applied
  - lastTransitionTime: "2026-01-01T00:00:00Z"
    message: 4 of 4 manifests are available
    observedGeneration: 1
    reason: AllManifestsAvailable
    status: "True"
    type: Available
  manifestConditions:
  - conditions:
    - lastTransitionTime: "2026-01-01T00:00:00Z"
      message: applied
      reason: Applied
      status: "True"
      type: Applied
    - lastTransitionTime: "2026-01-01T00:00:00Z"
      message: exists
      reason: Available
      status: "True"
      type: Available
    identifier:
      group: rbac.authorization.k8s.io
      kind: ClusterRole
      name: shopper
      ordinal: 0
      resource: clusterroles
      version: v1
  - conditions:
    - lastTransitionTime: "2026-01-01T00:00:00Z"
      message: applied
      reason: Applied
      status: "True"
      type: Applied
    - lastTransitionTime: "2026-01-01T00:00:00Z"
      message: exists
      reason: Available
      status: "True"
      type: Available
    identifier:
      kind: ConfigMap
      name: shared
      namespace: shop
      ordinal: 1
      resource: configmaps
      version: v1
  - conditions:
    - lastTransitionTime: "2026-01-01T00:00:00Z"
      message: applied
      reason: Applied
      status: "True"
      type: Applied
    - lastTransitionTime: "2026-01-01T00:00:00Z"
      message: exists
      reason: Available
      status: "True"
      type: Available
    identifier:
      kind: ConfigMap
      name: settings
      namespace: shop
      ordinal: 2
      resource: configmaps
      version: v1
  - conditions:
    - lastTransitionTime: "2026-01-01T00:00:00Z"
      message: applied
      reason: Applied
      status: "True"
      type: Applied
    - lastTransitionTime: "2026-01-01T00:00:00Z"
      message: exists
      reason: Available
      status: "True"
      type: Available
    identifier:
      kind: ConfigMap
      name: retired
      namespace: shop
      ordinal: 3
      resource: configmaps
      version: v1
---
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: Work
metadata:
  creationTimestamp: "2026-01-01T00:00:00Z"
  finalizers:
  - kubernetes-fleet.io/work-cleanup
  generation: 1
  labels:
    app: tenant
  managedFields:
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:app: {}
      f:spec:
        f:applyStrategy:
          f:allowCoOwnership: {}
        f:workload:
          f:manifests: {}
    manager: test
    operation: Apply
    time: "2026-01-01T00:00:00Z"
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          .: {}
          v:"kubernetes-fleet.io/work-cleanup": {}
    manager: upyet
    operation: Update
    time: "2026-01-01T00:00:00Z"
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:conditions: {}
        f:manifestConditions: {}
    manager: upyet
    operation: Update
    subresource: status
    time: "2026-01-01T00:00:00Z"
  name: tenant
  namespace: fleet-member-edge
  uid: uid(Work/tenant)
spec:
  applyStrategy:
    allowCoOwnership: true
  workload:
    manifests:
    - apiVersion: v1
      data:
        of-tenant: b
      kind: ConfigMap
      metadata:
        name: shared
        namespace: shop
status:
  conditions:
  - lastTransitionTime: "2026-01-01T00:00:00Z"
    message: 1 of 1 manifests are applied
    observedGeneration: 1
    reason: AllManifestsApplied
    status: "True"
    type: Applied
  - lastTransitionTime: "2026-01-01T00:00:00Z"
    message: 1 of 1 manifests are available
    observedGeneration: 1
    reason: AllManifestsAvailable
    status: "True"
    type: Available
  manifestConditions:
  - conditions:
    - lastTransitionTime: "2026-01-01T00:00:00Z"
      message: applied
      reason: Applied
      status: "True"
      type: Applied
    - lastTransitionTime: "2026-01-01T00:00:00Z"
      message: exists
      reason: Available
      status: "True"
      type: Available
    identifier:
      kind: ConfigMap
      name: shared
      namespace: shop
      ordinal: 0
      resource: configmaps
      version: v1
---
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: AppliedWork
metadata:
  creationTimestamp: "2026-01-01T00:00:00Z"
  generation: 1
  managedFields:
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        .: {}
        f:workName: {}
        f:workNamespace: {}
    manager: upyet
    operation: Update
    time: "2026-01-01T00:00:00Z"
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:appliedResources: {}
    manager: upyet
    operation: Update
    subresource: status
    time: "2026-01-01T00:00:00Z"
  name: caches
  uid: uid(AppliedWork/caches)
spec:
  workName: caches
  workNamespace: fleet-member-edge
status:
  appliedResources:
  - group: example.com
    kind: Cache
    name: warming
    namespace: shop
    ordinal: 0
    resource: caches
    uid: uid(Cache/warming)
    version: v1
  - group: example.com
    kind: Cache
    name: paused
    namespace: shop
    ordinal: 1
    resource: caches
    uid: uid(Cache/paused)
    version: v1
  - group: example.com
    kind: Cache
    name: corrupt
    namespace: shop
    ordinal: 2
    resource: caches
    uid: uid(Cache/corrupt)
    version: v1
  - group: example.com
    kind: Cache
    name: mistyped
    namespace: shop
    ordinal: 3
    resource: caches
    uid: uid(Cache/mistyped)
    version: v1
---
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: AppliedWork
metadata:
  creationTimestamp: "2026-01-01T00:00:00Z"
  generation: 1
  managedFields:
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        .: {}
        f:workName: {}
        f:workNamespace: {}
    manager: upyet
    operation: Update
    time: "2026-01-01T00:00:00Z"
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:appliedResources: {}
    manager: upyet
    operation: Update
    subresource: status
    time: "2026-01-01T00:00:00Z"
  name: long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-name
  uid: uid(AppliedWork/long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-name)
spec:
  workName: long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-name
  workNamespace: fleet-member-edge
status:
  appliedResources:
  - kind: ConfigMap
    name: of-long-name
    namespace: shop
    ordinal: 0
    resource: configmaps
    uid: uid(ConfigMap/of-long-name)
    version: v1
---
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: AppliedWork
metadata:
  creationTimestamp: "2026-01-01T00:00:00Z"
  generation: 1
  managedFields:
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        .: {}
        f:workName: {}
        f:workNamespace: {}
    manager: upyet
    operation: Update
    time: "2026-01-01T00:00:00Z"
  name: refused
  uid: uid(AppliedWork/refused)
spec:
  workName: refused
  workNamespace: fleet-member-edge
---
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: AppliedWork
metadata:
  creationTimestamp: "2026-01-01T00:00:00Z"
  generation: 1
  managedFields:
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        .: {}
        f:workName: {}
        f:workNamespace: {}
    manager: upyet
    operation: Update
    time: "2026-01-01T00:00:00Z"
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:appliedResources: {}
    manager: upyet
    operation: Update
    subresource: status
    time: "2026-01-01T00:00:00Z"
  name: shop
  uid: uid(AppliedWork/shop)
spec:
  workName: shop
  workNamespace: fleet-member-edge
status:
  appliedResources:
  - group: rbac.authorization.k8s.io
    kind: ClusterRole
    name: shopper
    ordinal: 0
    resource: clusterroles
    uid: uid(ClusterRole/shopper)
    version: v1
  - kind: ConfigMap
    name: shared
    namespace: shop
    ordinal: 1
    resource: configmaps
    uid: uid(ConfigMap/shared)
    version: v1
  - kind: ConfigMap
    name: settings
    namespace: shop
    ordinal: 2
    resource: configmaps
    uid: uid(ConfigMap/settings)
    version: v1
  - kind: ConfigMap
    name: retired
    namespace: shop
    ordinal: 3
    resource: configmaps
    uid: uid(ConfigMap/retired)
    version: v1
---
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: AppliedWork
metadata:
  creationTimestamp: "2026-01-01T00:00:00Z"
  generation: 1
  managedFields:
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        .: {}
        f:workName: {}
        f:workNamespace: {}
    manager: upyet
    operation: Update
    time: "2026-01-01T00:00:00Z"
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:appliedResources: {}
    manager: upyet
    operation: Update
    subresource: status
    time: "2026-01-01T00:00:00Z"
  name: tenant
  uid: uid(AppliedWork/tenant)
spec:
  workName: tenant
  workNamespace: fleet-member-edge
status:
  appliedResources:
  - kind: ConfigMap
    name: shared
    namespace: shop
    ordinal: 0
    resource: configmaps
    uid: uid(ConfigMap/shared)
    version: v1
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  creationTimestamp: "2026-01-01T00:00:00Z"
  managedFields:
  - apiVersion: rbac.authorization.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:ownerReferences:
          k:{"uid":"uid(AppliedWork/shop)"}: {}
      f:rules: {}
    manager: upyet-work-shop
    operation: Apply
    time: "2026-01-01T00:00:00Z"
  name: shopper
  ownerReferences:
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    kind: AppliedWork
    name: shop
    uid: uid(AppliedWork/shop)
  uid: uid(ClusterRole/shopper)
rules:
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - get
---
apiVersion: v1
data:
  of: member
kind: ConfigMap
metadata:
  creationTimestamp: "2026-01-01T00:00:00Z"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:of: {}
    manager: test
    operation: Apply
    time: "2026-01-01T00:00:00Z"
  name: bystander
  namespace: shop
  uid: uid(ConfigMap/bystander)
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-01-01T00:00:00Z"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data: {}
      f:metadata:
        f:ownerReferences:
          k:{"uid":"uid(AppliedWork/long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-name)"}: {}
    manager: upyet-work-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long--a32e0cba086099a7
    operation: Apply
    time: "2026-01-01T00:00:00Z"
  name: of-long-name
  namespace: shop
  ownerReferences:
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    kind: AppliedWork
    name: long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-name
    uid: uid(AppliedWork/long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-name)
  uid: uid(ConfigMap/of-long-name)
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-01-01T00:00:00Z"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data: {}
      f:metadata:
        f:ownerReferences:
          k:{"uid":"uid(AppliedWork/shop)"}: {}
    manager: upyet-work-shop
    operation: Apply
    time: "2026-01-01T00:00:00Z"
  name: retired
  namespace: shop
  ownerReferences:
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    kind: AppliedWork
    name: shop
    uid: uid(AppliedWork/shop)
  uid: uid(ConfigMap/retired)
---
apiVersion: v1
data:
  colour: blue
  size: small
kind: ConfigMap
metadata:
  creationTimestamp: "2026-01-01T00:00:00Z"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:colour: {}
        f:size: {}
      f:metadata:
        f:ownerReferences:
          k:{"uid":"uid(AppliedWork/shop)"}: {}
    manager: upyet-work-shop
    operation: Apply
    time: "2026-01-01T00:00:00Z"
  name: settings
  namespace: shop
  ownerReferences:
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    kind: AppliedWork
    name: shop
    uid: uid(AppliedWork/shop)
  uid: uid(ConfigMap/settings)
---
apiVersion: v1
data:
  of-shop: a
  of-tenant: b
kind: ConfigMap
metadata:
  creationTimestamp: "2026-01-01T00:00:00Z"
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:of-shop: {}
      f:metadata:
        f:ownerReferences:
          k:{"uid":"uid(AppliedWork/shop)"}: {}
    manager: upyet-work-shop
    operation: Apply
    time: "2026-01-01T00:00:00Z"
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:of-tenant: {}
      f:metadata:
        f:ownerReferences:
          k:{"uid":"uid(AppliedWork/tenant)"}: {}
    manager: upyet-work-tenant
    operation: Apply
    time: "2026-01-01T00:00:00Z"
  name: shared
  namespace: shop
  ownerReferences:
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    kind: AppliedWork
    name: shop
    uid: uid(AppliedWork/shop)
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    kind: AppliedWork
    name: tenant
    uid: uid(AppliedWork/tenant)
  uid: uid(ConfigMap/shared)
---
apiVersion: example.com/v1
kind: Cache
metadata:
  creationTimestamp: "2026-01-01T00:00:00Z"
  generation: 1
  labels:
    app: corrupt
  managedFields:
  - apiVersion: example.com/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:app: {}
        f:ownerReferences:
          k:{"uid":"uid(AppliedWork/caches)"}: {}
      f:spec:
        .: {}
        f:state: {}
    manager: upyet-work-caches
    operation: Apply
    time: "2026-01-01T00:00:00Z"
  name: corrupt
  namespace: shop
  ownerReferences:
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    kind: AppliedWork
    name: caches
    uid: uid(AppliedWork/caches)
  uid: uid(Cache/corrupt)
spec:
  state: corrupt
---
apiVersion: example.com/v1
kind: Cache
metadata:
  creationTimestamp: "2026-01-01T00:00:00Z"
  generation: 1
  labels:
    app: mistyped
  managedFields:
  - apiVersion: example.com/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:app: {}
        f:ownerReferences:
          k:{"uid":"uid(AppliedWork/caches)"}: {}
      f:spec:
        .: {}
        f:shards: {}
        f:state: {}
    manager: upyet-work-caches
    operation: Apply
    time: "2026-01-01T00:00:00Z"
  name: mistyped
  namespace: shop
  ownerReferences:
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    kind: AppliedWork
    name: caches
    uid: uid(AppliedWork/caches)
  uid: uid(Cache/mistyped)
spec:
  shards: many
  state: warm
---
apiVersion: example.com/v1
kind: Cache
metadata:
  creationTimestamp: "2026-01-01T00:00:00Z"
  generation: 1
  labels:
    app: paused
  managedFields:
  - apiVersion: example.com/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:app: {}
        f:ownerReferences:
          k:{"uid":"uid(AppliedWork/caches)"}: {}
      f:spec:
        .: {}
        f:state: {}
    manager: upyet-work-caches
    operation: Apply
    time: "2026-01-01T00:00:00Z"
  name: paused
  namespace: shop
  ownerReferences:
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    kind: AppliedWork
    name: caches
    uid: uid(AppliedWork/caches)
  uid: uid(Cache/paused)
spec:
  state: paused
---
apiVersion: example.com/v1
kind: Cache
metadata:
  creationTimestamp: "2026-01-01T00:00:00Z"
  generation: 1
  labels:
    app: warming
  managedFields:
  - apiVersion: example.com/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:app: {}
        f:ownerReferences:
          k:{"uid":"uid(AppliedWork/caches)"}: {}
      f:spec:
        .: {}
        f:state: {}
    manager: upyet-work-caches
    operation: Apply
    time: "2026-01-01T00:00:00Z"
  name: warming
  namespace: shop
  ownerReferences:
  - apiVersion: placement.kubernetes-fleet.io/v1beta1
    kind: AppliedWork
    name: caches
    uid: uid(AppliedWork/caches)
  uid: uid(Cache/warming)
spec:
  state: warming
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  creationTimestamp: "2026-01-01T00:00:00Z"
  managedFields:
  - apiVersion: coordination.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:acquireTime: {}
        f:holderIdentity: {}
        f:leaseDurationSeconds: {}
        f:leaseTransitions: {}
        f:renewTime: {}
    manager: upyet
    operation: Update
    time: "2026-01-01T00:00:00Z"
  name: upyet-agent
  namespace: fleet-member-edge
  uid: uid(Lease/upyet-agent)
spec:
  acquireTime: "2026-01-01T00:00:00.000000Z"
  holderIdentity: replica-1
  leaseDurationSeconds: 20
  leaseTransitions: 0
  renewTime: "2026-01-01T00:00:00.000000Z"
