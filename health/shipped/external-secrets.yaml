# Source: external-secrets/external-secrets, apis/ and pkg/controllers/externalsecret.

# The synced generation is the prefix of syncedResourceVersion; a secret that is synced only once never catches up.
# Ready is also True where there is no Secret, with the reason SecretMissing or SecretDeleted.
- apiVersion: external-secrets.io/v1
  kind: ExternalSecret
  failed: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'False' && c.?reason.orValue('').endsWith('SyncedError'))
  current: >-
    status.conditions.exists(c, c.type == 'Ready' && c.status == 'True' && !c.?reason.orValue('').matches('(Missing|Deleted)$')) &&
    (!has(status.syncedResourceVersion) ||
    int(status.syncedResourceVersion.split('-')[0]) >= metadata.?generation.orValue(0) ||
    cel.bind(policy, self.?spec.?refreshPolicy.orValue('Periodic'), policy == 'CreatedOnce' ||
    policy == 'Periodic' && !self.?spec.?refreshInterval.orValue('1h').matches('[1-9]')))
  message: >-
    (status.conditions.filter(c, c.type == 'Ready' && !c.?reason.orValue('').endsWith('Synced')).map(c,
    c.?reason.orValue('Ready is ' + c.status) + ': ' + c.?message.orValue('')) + ['the latest spec has not been synced yet'])[0]

# Generators declare a status subresource, but have no status to put in it.
- {apiVersion: generators.external-secrets.io/v1alpha1, current: 'true'}
