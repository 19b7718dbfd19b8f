# Source: fluxcd/flagger, pkg/apis/flagger/v1beta1 and artifacts/flagger/crd.yaml.

# A canary rests in Initialized until its first analysis. The waiting phases end when a webhook confirms.
- apiVersion: flagger.app/v1beta1
  kind: Canary
  suspended: self.?spec.?suspend.orValue(false)
  failed: status.phase == 'Failed'
  current: status.phase in ['Initialized', 'Succeeded']

# These declare a status subresource, but have no status to put in it.
- {apiVersion: flagger.app/v1beta1, kind: MetricTemplate, current: 'true'}
- {apiVersion: flagger.app/v1beta1, kind: AlertProvider, current: 'true'}
