# Source: fluxcd/flagger, pkg/apis/flagger/v1beta1, pkg/canary and pkg/controller/scheduler.go.

# The status names no generation, and keeps the last result until Flagger's next look, so the workloads tell what that result is about.
# A success counts once the primary has the target's template and ConfigMaps. Flagger adds -primary to names in the template, and some keys of its own.
# A failure is written again at every look, and counts if that came after the target's last rollout. Flagger's own scaling down is none.
# It is not final, as it is written once more just before the next analysis. After a return to what was promoted, the phase stays Failed.
- apiVersion: flagger.app/v1beta1
  kind: Canary
  related: >-
    !(self.?spec.?targetRef.?kind.orValue('') in ['Deployment', 'DaemonSet']) ? {} :
    cel.bind(configs, self.?status.?trackedConfigs.orValue({}).filter(k, k.startsWith('configmap/')).sort(),
    ([['target', 'apps/v1', spec.targetRef.kind, spec.targetRef.name], ['primary', 'apps/v1', spec.targetRef.kind, spec.targetRef.name + '-primary']] +
    configs.transformList(i, k, i < 7, [[k, 'v1', 'ConfigMap', k.substring(10)], ['promoted ' + k, 'v1', 'ConfigMap', k.substring(10) + '-primary']]).flatten()).
    transformMapEntry(i, r, {r[0]: {'apiVersion': r[1], 'kind': r[2], 'name': r[3]}}))
  suspended: self.?spec.?suspend.orValue(false)
  inProgress: >-
    has(related.target) && has(related.primary.spec) && cel.bind(templates, [related.target.spec.template, related.primary.spec.template],
    cel.bind(differ, templates.map(t, [t.spec, t.spec.?nodeSelector.orValue({}), t.metadata.labels, t.metadata.?annotations.orValue({})].map(fields,
    fields.filter(k, !k.matches('^nodeSelector$|^flagger-id$|^flagger.app/|toolkit.fluxcd.io')).sort().map(k, [k, fields[k]]))).
    map(t, '%s'.format([t]).replace('-primary', '')).distinct().size() > 1 ||
    templates.map(t, t.spec.?containers.orValue([]).map(c, [c.?image, c.?command, c.?args, c.?env.orValue([]).map(e, e.?value)])).distinct().size() > 1,
    status.phase in ['Initialized', 'Succeeded'] && (differ ||
    related.exists(k, k.startsWith('configmap/') && has(related[k].data) && related[k].?data != related['promoted ' + k].?data)) ||
    status.phase == 'Failed' && differ == (status.?lastPromotedSpec.orValue('a') == status.?lastAppliedSpec.orValue('b'))))
  failed: >-
    status.phase == 'Failed' && !(status.?lastPromotedSpec.orValue('a') == status.?lastAppliedSpec.orValue('b') &&
    status.?trackedConfigs.orValue({}).all(k, k in related && related[k].?data == related['promoted ' + k].?data)) &&
    related.?target.?status.?observedGeneration.orValue(0) >= related.?target.?metadata.?generation.orValue(0) &&
    !related.?target.?status.?conditions.orValue([]).exists(c, c.type == 'Progressing' && has(status.lastTransitionTime) &&
    timestamp(c.lastUpdateTime) >= timestamp(status.lastTransitionTime) &&
    timestamp(c.lastUpdateTime) > timestamp(status.?conditions[?0].?lastTransitionTime.orValue(status.lastTransitionTime)) + duration('2s'))
  current: >-
    status.phase in ['Initialized', 'Succeeded'] ||
    status.phase == 'Failed' && has(related.target) && status.?lastPromotedSpec.orValue('a') == status.?lastAppliedSpec.orValue('b') &&
    status.?trackedConfigs.orValue({}).all(k, k in related && related[k].?data == related['promoted ' + k].?data)
  message: >-
    'phase is ' + status.phase + (status.phase in ['Initialized', 'Succeeded'] ? ', from before the last change of its target' :
    status.?conditions[?0].?message.optMap(m, ': ' + m).orValue(''))

# These declare a status subresource, but have no status to put in it.
- {apiVersion: flagger.app/v1beta1, kind: MetricTemplate, current: 'true'}
- {apiVersion: flagger.app/v1beta1, kind: AlertProvider, current: 'true'}
