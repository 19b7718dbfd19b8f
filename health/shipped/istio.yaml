# Source: istio/api, meta/v1alpha1 and analysis/v1alpha1; istio/istio, pkg/config/analysis and pilot/pkg/serviceregistry/ambient.

# Every kind shares one status, all of it optional. The analyzers, where they run, list their findings in it, and advance
# observedGeneration only for an object that has some.
# ZtunnelAccepted is also False for a working policy that is meant for a sidecar or a gateway.
# A condition that no longer applies is left behind, so one current condition is enough. Generations may be text.
- apiVersion: networking.istio.io/v1
  stale: &stale >-
    size(self.?status.?validationMessages.orValue([])) > 0 && has(status.observedGeneration) && int(status.observedGeneration) < metadata.generation
  failed: &error >-
    self.?status.?validationMessages.orValue([]).exists(m, m.?level.orValue('') == 'ERROR')
  current: &accepted >-
    cel.bind(written, self.?status.?conditions.orValue([]),
    cel.bind(fresh, written.filter(c, !has(c.observedGeneration) || int(c.observedGeneration) >= metadata.?generation.orValue(0)),
    (size(written) == 0 || size(fresh) > 0) &&
    !fresh.exists(c, c.?status.orValue('') == 'False' && c.type != 'ZtunnelAccepted')))
  message: &why >-
    (status.?validationMessages.orValue([]).filter(m, m.?level.orValue('') == 'ERROR').map(m,
    'analysis reports ' + m.?type.?code.orValue('an error')) +
    status.?conditions.orValue([]).filter(c, c.?status.orValue('') == 'False' && c.type != 'ZtunnelAccepted').map(c,
    c.type + ' is False: ' + c.?message.orValue(c.?reason.orValue('')))).join('; ')
- {apiVersion: security.istio.io/v1, stale: *stale, failed: *error, current: *accepted, message: *why}
- {apiVersion: telemetry.istio.io/v1, stale: *stale, failed: *error, current: *accepted, message: *why}
- {apiVersion: extensions.istio.io/v1alpha1, stale: *stale, failed: *error, current: *accepted, message: *why}
