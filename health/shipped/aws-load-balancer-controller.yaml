# Source: kubernetes-sigs/aws-load-balancer-controller, apis/, controllers/ and pkg/status/aga.

# The generation is written once the targets are registered. Errors are only events.
- {apiVersion: elbv2.k8s.aws/v1beta1, kind: TargetGroupBinding, current: 'status.observedGeneration > 0'}

# It is not accepted while the Secret that it names is missing.
- apiVersion: gateway.k8s.aws/v1beta1
  kind: ListenerRuleConfiguration
  current: status.accepted
  message: status.message

# Ready is Unknown while AWS deploys the accelerator, and False after an error.
- apiVersion: aga.k8s.aws/v1beta1
  kind: GlobalAccelerator
  failed: status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')
  current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')

# These never get a status, although the last two declare one.
- {apiVersion: elbv2.k8s.aws/v1beta1, kind: IngressClassParams, current: 'true'}
- {apiVersion: elbv2.k8s.aws/v1beta1, kind: ALBTargetControlConfig, current: 'true'}
- {apiVersion: gateway.k8s.aws/v1beta1, kind: LoadBalancerConfiguration, current: 'true'}
- {apiVersion: gateway.k8s.aws/v1beta1, kind: TargetGroupConfiguration, current: 'true'}
