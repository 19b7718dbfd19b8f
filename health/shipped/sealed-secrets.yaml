# Source: bitnami-labs/sealed-secrets, pkg/apis/sealedsecrets/v1alpha1 and pkg/controller.

# Synced=False carries no reason: unsealing or writing the Secret failed. It is not final, as the first retries show it too.
- apiVersion: bitnami.com/v1alpha1
  kind: SealedSecret
  failed: >-
    status.conditions.exists(c, c.type == 'Synced' && c.status == 'False')
  current: >-
    status.conditions.exists(c, c.type == 'Synced' && c.status == 'True')
