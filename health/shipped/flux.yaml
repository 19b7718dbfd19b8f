# Source: api/ and internal/ of fluxcd/source-controller, kustomize-controller, helm-controller, notification-controller,
# image-reflector-controller, image-automation-controller and source-watcher.

# status.observedGeneration starts at -1 and advances only on success or a stall, so a condition's own generation counts.
# Some reasons that sound like failures only mean that a source is not there yet.
- apiVersion: '*.toolkit.fluxcd.io'
  suspended: &suspend self.?spec.?suspend.orValue(false)
  failed: &failed >-
    self.?status.?conditions.orValue([]).exists(c, cel.bind(g, metadata.?generation.orValue(0),
    c.?observedGeneration.orValue(status.?observedGeneration.orValue(g)) >= g) &&
    (c.type == 'Stalled' && c.status == 'True' || c.type == 'Ready' && c.status == 'False' &&
    c.?reason.orValue('').matches('(Failed|Failure|Error|Denied)$') && !(c.reason in ['ArtifactFailed', 'SourceFetchFailed'])))
  failedWhileStale: *failed
  current: &ready >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True' &&
    (!has(c.observedGeneration) || c.observedGeneration >= metadata.?generation.orValue(0))) &&
    !status.conditions.exists(c, c.type == 'Reconciling' && c.status == 'True')

- apiVersion: source.extensions.fluxcd.io/v1beta1
  suspended: metadata.?annotations[?'source.extensions.fluxcd.io/reconcile'].orValue('').lowerAscii() == 'disabled'
  failed: *failed
  current: *ready

# An OCI repository is static: the controller empties its status.
- apiVersion: source.toolkit.fluxcd.io/v1
  kind: HelmRepository
  suspended: *suspend
  stale: self.?spec.?type.orValue('') != 'oci' && has(self.status) && has(status.observedGeneration) && status.observedGeneration < metadata.generation
  failed: *failed
  failedWhileStale: *failed
  current: >-
    self.?spec.?type.orValue('') == 'oci' ||
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True' &&
    (!has(c.observedGeneration) || c.observedGeneration >= metadata.?generation.orValue(0))) &&
    !status.conditions.exists(c, c.type == 'Reconciling' && c.status == 'True')

# A failed install or upgrade is a failure only once no retry is left, and then observedGeneration advances.
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  suspended: *suspend
  inProgress: >-
    status.conditions.exists(c, c.type == 'Reconciling' && c.status == 'True')
  failed: *failed
  current: *ready

# These two have no status in v1beta3, and a Ready condition in earlier versions.
- apiVersion: notification.toolkit.fluxcd.io/v1beta3
  kind: Alert
  suspended: *suspend
  current: &readyIfReported >-
    self.?status.?conditions.orValue([]).all(c, c.type != 'Ready' || c.status == 'True')
- {apiVersion: notification.toolkit.fluxcd.io/v1beta3, kind: Provider, suspended: *suspend, current: *readyIfReported}
