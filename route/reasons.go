package route

import "github.com/upyet/upyet/health"

// Reasons for a chain as a whole. If a controller has refused something, its own reason is used.
const (
	Reachable  health.Reason = "Reachable"
	Unreadable health.Reason = "Unreadable"
	// NotFollowed is the reason of a verdict that is Untrackable because of ErrLeftOut.
	NotFollowed health.Reason = "NotFollowed"
)

// Reasons for a Service.
const (
	HasEndpoints           health.Reason = "HasEndpoints"
	NoReadyEndpoints       health.Reason = "NoReadyEndpoints"
	NoEndpoints            health.Reason = "NoEndpoints"
	Draining               health.Reason = "Draining"
	SelectorMatchesNothing health.Reason = "SelectorMatchesNothing"
	TargetPortNotFound     health.Reason = "TargetPortNotFound"
	ScaledToZero           health.Reason = "ScaledToZero"
	FQDNEndpoints          health.Reason = "FQDNEndpoints"
	Unused                 health.Reason = "Unused"
)

// Reasons for a rule, or for a reference.
const (
	Redirect        health.Reason = "Redirect"
	NoBackend       health.Reason = "NoBackend"
	OtherKind       health.Reason = "OtherKind"
	BackendNotFound health.Reason = "BackendNotFound"
	PortNotFound    health.Reason = "PortNotFound"
	RefNotPermitted health.Reason = "RefNotPermitted"
	SecretNotFound  health.Reason = "SecretNotFound"
)

// Reasons for classes, parents and listeners.
const (
	Accepted                   health.Reason = "Accepted"
	NotAccepted                health.Reason = "NotAccepted"
	Programmed                 health.Reason = "Programmed"
	NoClass                    health.Reason = "NoClass"
	ClassNotFound              health.Reason = "ClassNotFound"
	NoParent                   health.Reason = "NoParent"
	ParentNotFound             health.Reason = "ParentNotFound"
	NoMatchingParent           health.Reason = "NoMatchingParent"
	NotAllowedByListeners      health.Reason = "NotAllowedByListeners"
	NoMatchingListenerHostname health.Reason = "NoMatchingListenerHostname"
)
