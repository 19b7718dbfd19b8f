# Source: bitnami-labs/sealed-secrets, pkg/apis/sealedsecrets/v1alpha1 and pkg/controller.

# Synced=False carries no reason, and always means that unsealing failed.
- apiVersion: bitnami.com/v1alpha1
  kind: SealedSecret
  failed: >-
    status.conditions.exists(c, c.type == 'Synced' && c.status == 'False')
  current: >-
    status.conditions.exists(c, c.type == 'Synced' && c.status == 'True')
