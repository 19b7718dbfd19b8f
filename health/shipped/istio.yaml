# Source: istio/api, meta/v1alpha1/status.proto and analysis/v1alpha1/message.proto.

# Every kind shares one status, all of it optional. The analyzers, where they run, list their findings in it.
- apiVersion: networking.istio.io/v1
  failed: &error >-
    self.?status.?validationMessages.orValue([]).exists(m, m.?level.orValue('') == 'ERROR')
  current: &nothingFalse >-
    !self.?status.?conditions.orValue([]).exists(c, c.?status.orValue('') == 'False')
  message: &why >-
    (status.?validationMessages.orValue([]).filter(m, m.?level.orValue('') == 'ERROR').map(m,
    'analysis reports ' + m.?type.?code.orValue('an error')) +
    status.?conditions.orValue([]).filter(c, c.?status.orValue('') == 'False').map(c,
    c.type + ' is False: ' + c.?message.orValue(c.?reason.orValue('')))).join('; ')
- {apiVersion: security.istio.io/v1, failed: *error, current: *nothingFalse, message: *why}
- {apiVersion: telemetry.istio.io/v1, failed: *error, current: *nothingFalse, message: *why}
- {apiVersion: extensions.istio.io/v1alpha1, failed: *error, current: *nothingFalse, message: *why}
