package managed

import "regexp"

// The server records only a manager's name, so that is what tells the kinds of client apart.
var (
	toolName = regexp.MustCompile(`(?i)^(?:kubectl|oc$|k9s|helm|upyet|argocd|kustomize|flux|kapp|kpt|werf|nelm|skaffold|tanka|timoni|tilt|devspace|` +
		`terraform|hashicorp|pulumi|ansible|openapi-generator|spinnaker|octopus|fleet-?agent|work-api-agent|configsync)`)
	controllerName = regexp.MustCompile(`(?i)controller|operator|^manager$|(?:cert|trust)-manager|injector|webhook|admission|scaler|scheduler|reloader|istio|pilot-discovery|keda|flagger|\bhpa\b|^kube(?:let|-)|^k3s`)
	// A dashboard's requests have the browser's name, and Lens's that of its HTTP library.
	manualName = regexp.MustCompile(`(?i)^(?:kubectl|oc$|k9s|mozilla|node-fetch|dashboard|headlamp|curl)`)
)

// UndoManager is the manager of kubectl rollout undo, the only one of kubectl's commands that updates an object under this bare name.
const UndoManager = "kubectl"

// IsTool reports whether the manager is kubectl or a deploy tool.
func IsTool(manager string) bool { return toolName.MatchString(manager) }

// IsController reports whether the manager is a controller that is no deploy tool.
func IsController(manager string) bool {
	return !IsTool(manager) && controllerName.MatchString(manager)
}

// IsManual reports whether the manager is a client with which people change objects by hand.
func IsManual(manager string) bool { return manualName.MatchString(manager) }
