# Source: api/ and internal/ of fluxcd/source-controller, fluxcd/helm-controller and fluxcd/notification-controller.

# An OCI repository is static: the controller empties its status.
- apiVersion: source.toolkit.fluxcd.io/v1
  kind: HelmRepository
  suspended: &suspend self.?spec.?suspend.orValue(false)
  failed: >-
    self.?spec.?type.orValue('') != 'oci' &&
    status.conditions.exists(c, c.type in ['Stalled', 'FetchFailed'] && c.status == 'True')
  current: >-
    self.?spec.?type.orValue('') == 'oci' ||
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True' &&
    (!has(c.observedGeneration) || c.observedGeneration >= metadata.?generation.orValue(0))) &&
    !status.conditions.exists(c, c.type == 'Reconciling' && c.status == 'True')

# A failed install or upgrade is final only once no retry is left. ArtifactFailed is about the chart's source.
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  suspended: *suspend
  inProgress: >-
    status.conditions.exists(c, c.type == 'Reconciling' && c.status == 'True')
  failed: >-
    status.conditions.exists(c, c.type == 'Stalled' && c.status == 'True' ||
    c.type == 'Ready' && c.status == 'False' && c.?reason.orValue('') in ['InstallFailed', 'UpgradeFailed', 'TestFailed'])
  current: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True' &&
    (!has(c.observedGeneration) || c.observedGeneration >= metadata.?generation.orValue(0)))

# These two have no status in v1beta3, and a Ready condition in earlier versions.
- apiVersion: notification.toolkit.fluxcd.io/v1beta3
  kind: Alert
  suspended: *suspend
  current: &readyIfReported >-
    self.?status.?conditions.orValue([]).all(c, c.type != 'Ready' || c.status == 'True')
- {apiVersion: notification.toolkit.fluxcd.io/v1beta3, kind: Provider, suspended: *suspend, current: *readyIfReported}
