# Source: cilium/cilium, pkg/k8s/apis/cilium.io/v2/cnp_types.go.

# The status is optional. Valid=False means that the policy was rejected.
- apiVersion: cilium.io/v2
  kind: CiliumNetworkPolicy
  failed: &invalid >-
    self.?status.?conditions.orValue([]).exists(c, c.type == 'Valid' && c.status == 'False')
  current: &valid >-
    self.?status.?conditions.orValue([]).all(c, c.type != 'Valid' || c.status == 'True')
- {apiVersion: cilium.io/v2, kind: CiliumClusterwideNetworkPolicy, failed: *invalid, current: *valid}
