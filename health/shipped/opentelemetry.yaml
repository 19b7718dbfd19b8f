# Source: open-telemetry/opentelemetry-operator, apis/, internal/status and internal/naming.

# Ready=True only means that the workload is written, and the string "ready/total" counts old pods too. So the workload
# decides where it can be read. A sidecar has none. Older operators put additional containers' images in status.image.
- apiVersion: opentelemetry.io/v1beta1
  kind: OpenTelemetryCollector
  owned: true
  related: >-
    self.?spec.?mode.orValue('') == 'sidecar' ? {} : {'workload': {'apiVersion': 'apps/v1',
    'kind': {'daemonset': 'DaemonSet', 'statefulset': 'StatefulSet'}[?self.?spec.?mode.orValue('')].orValue('Deployment'),
    'name': (size(metadata.name) > 53 ? metadata.name.substring(0, 53) : metadata.name).replace('.', '-') + '-collector'}}
  suspended: &unmanaged self.?spec.?managementState.orValue('') == 'unmanaged'
  failed: >-
    status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.?reason.orValue('') == 'ReconcileError')
  current: >-
    status.?conditions.orValue([]).all(c, c.type != 'Ready' || c.status == 'True') &&
    (spec.?mode.orValue('') == 'sidecar' || (has(related.workload) ?
    cel.bind(w, related.workload, w.status.observedGeneration >= w.metadata.generation &&
    (spec.?image.orValue('') == '' || w.spec.template.spec.containers.exists(c, c.image == spec.image)) &&
    (w.kind == 'DaemonSet' ? w.status.?numberReady.orValue(0) == w.status.desiredNumberScheduled &&
    (w.spec.?updateStrategy.?type.orValue('') == 'OnDelete' ||
    w.status.?updatedNumberScheduled.orValue(0) == w.status.desiredNumberScheduled) :
    [w.status.?replicas, w.status.?updatedReplicas, w.status.?readyReplicas].all(n, n.orValue(0) == w.spec.replicas))) :
    (spec.?image.orValue('') in ['', status.?image.orValue(spec.?image.orValue(''))] || has(spec.additionalContainers)) &&
    cel.bind(n, status.scale.statusReplicas.split('/'), n[0] == n[1] && (n[1] != '0' || spec.?replicas.orValue(1) == 0))))
  message: >-
    (status.?conditions.orValue([]).filter(c, c.status == 'False').map(c, c.?message.orValue(c.type + ' is False')) +
    ['its workload has not rolled out: ' + status.?scale.?statusReplicas.orValue('no') + ' pods ready'])[0]

# The status of these two is only a version, and with a custom image not even that.
- apiVersion: opentelemetry.io/v1alpha1
  kind: TargetAllocator
  owned: true
  related: >-
    {'workload': {'apiVersion': 'apps/v1', 'kind': 'Deployment',
    'name': (size(metadata.name) > 47 ? metadata.name.substring(0, 47) : metadata.name).replace('.', '-') + '-targetallocator'}}
  suspended: *unmanaged
  current: &deployed >-
    cel.bind(image, self.?spec.?image.orValue(''), !has(related.workload) ? image != '' || has(status.version) :
    has(related.workload.status) && cel.bind(w, related.workload, w.status.observedGeneration >= w.metadata.generation &&
    (image == '' || w.spec.template.spec.containers.exists(c, c.image == image)) &&
    [w.status.?replicas, w.status.?updatedReplicas, w.status.?readyReplicas].all(n, n.orValue(0) == w.spec.replicas)))
  message: &rolling "'its Deployment has not rolled out'"
- apiVersion: opentelemetry.io/v1alpha1
  kind: OpAMPBridge
  owned: true
  related: >-
    {'workload': {'apiVersion': 'apps/v1', 'kind': 'Deployment',
    'name': (size(metadata.name) > 50 ? metadata.name.substring(0, 50) : metadata.name).replace('.', '-') + '-opamp-bridge'}}
  current: *deployed
  message: *rolling

# Only the oldest in a cluster is active.
- apiVersion: opentelemetry.io/v1alpha1
  kind: ClusterObservability
  failed: &conflicted status.phase == 'Conflicted'
  failedWhileStale: *conflicted
  current: status.phase == 'Ready'
  message: status.message

# Its status only ever lists upgrades that are held back.
- {apiVersion: opentelemetry.io/v1alpha1, kind: Instrumentation, current: 'true'}
