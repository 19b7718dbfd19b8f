package health

import (
	"slices"
	"strings"
)

// A wordClass is what an English word says about an object. No word here belongs to one vendor.
type wordClass int

const (
	wordOther wordClass = iota
	// wordReady means that something works.
	wordReady
	// wordSucceeded means that something has finished successfully.
	wordSucceeded
	// wordApplied means that the spec has been acted on. For a kind that reports nothing else, that is enough.
	wordApplied
	// wordMilestone marks a stage on the way. Having passed one proves nothing.
	wordMilestone
	// wordInProgress means that something is in progress.
	wordInProgress
	// wordMissing means that something is absent or out of order, perhaps only for now.
	wordMissing
	// wordDegraded is a failure, except as the reason why something is not ready: a slow start looks the same.
	wordDegraded
	wordFailed
	wordPaused
)

func classOf(word string) wordClass {
	switch word {
	case "ready", "readytouse", "available", "healthy", "operational", "online", "green", "ok", "synced", "synchronized", "insync",
		"synchronised", "reconciled", "uptodate", "atlatest", "programmed", "functional", "converged":
		return wordReady
	case "succeeded", "successful", "successfully", "success", "complete", "completed", "finished", "done", "pass", "passed", "rolledout":
		return wordSucceeded
	case "running", "active", "deployed", "installed", "provisioned", "applied", "configured", "established", "bound", "valid",
		"accepted", "admitted", "connected", "serving", "stable", "enabled", "issued", "published", "attached", "compliant",
		"enforced", "reachable", "runnable", "live", "alive", "normal", "good", "inuse", "promoted", "activated", "loaded",
		"steady", "updated", "exists", "working", "operating", "propagated", "effective", "injected", "mounted", "signed", "realized", "inservice":
		return wordApplied
	case "created", "initialized", "initialised", "launched", "registered", "scheduled", "started", "resolved", "validated",
		"verified", "approved", "bootstrapped", "generated", "allocated", "assigned", "joined", "found", "satisfied", "fulfilled", "met":
		return wordMilestone
	case "inprogress", "progressing", "reconciling", "pending", "waiting", "awaiting", "creating", "provisioning", "initializing",
		"initialising", "starting", "installing", "deploying", "updating", "upgrading", "scaling", "resizing", "restarting",
		"restoring", "recovering", "migrating", "issuing", "processing", "building", "preparing", "bootstrapping", "configuring",
		"reconfiguring", "applying", "syncing", "synchronizing", "rolling", "promoting", "expanding", "rebalancing", "unpacking", "deleting",
		"terminating", "stopping", "draining", "disrupting", "remediating", "retrying", "pausing", "resuming", "queued":
		return wordInProgress
	case "missing", "unknown", "offline", "outofservice", "down", "outofsync", "outofdate", "outdated", "stale", "blocked", "unschedulable",
		"yellow", "red", "recoverable", "insufficient", "backoff", "expired", "fallback", "terminated", "deleted",
		"evicted", "killed", "removed", "behind", "lagging", "throttled", "inconclusive", "orphaned", "exhausted":
		return wordMissing
	case "degraded", "unhealthy", "critical", "lost", "abnormal", "impaired":
		return wordDegraded
	case "failed", "failure", "failures", "fail", "failing", "error", "errors", "errored", "err", "invalid", "stalled", "stuck",
		"broken", "fatal", "terminal", "faulted", "faulty", "crashed", "crashloop", "rejected", "denied", "refused", "forbidden",
		"unauthorized", "aborted", "canceled", "cancelled", "timeout", "timedout", "exceeded", "conflict", "conflicted",
		"unsupported", "unrecoverable", "irrecoverable", "misconfigured", "misconfiguration", "unsuccessful", "rolledback",
		"exception", "bad", "malformed", "corrupted", "incompatible", "unable", "cannot", "fails", "fault", "crash", "dead",
		"abandoned", "violated", "mismatch", "panic":
		return wordFailed
	case "paused", "suspended", "stopped", "halted", "hibernated", "hibernating", "hibernation", "shutdown", "onhold", "poweroff", "poweredoff", "sleeping", "cordoned":
		return wordPaused
	}
	return wordOther
}

// runsOnce reports whether a kind's name says that it is meant to finish, so that Running is not enough.
func runsOnce(kind phrase) bool {
	if len(kind) > 1 && (kind.last() == "set" || kind.last() == "session") {
		kind = kind[:len(kind)-1]
	}
	return !kind.has("cron", "scheduled", "schedule", "periodic", "recurring") && slices.Contains([]string{
		"job", "run", "task", "workflow", "backup", "restore", "snapshot", "migration", "build", "test", "experiment", "analysis",
		"evaluation", "execution", "operation", "request", "import", "export", "upload", "download", "upgrade", "scan", "promotion", "action",
	}, kind.last())
}

// isFirstStep reports whether a phrase names a milestone that nothing rests at, such as Scheduled or PodsCreated.
func (p phrase) isFirstStep() bool {
	return phrase{p.last()}.has("initialized", "initialised", "launched", "scheduled", "bootstrapped") || len(p) > 1 && p.last() == "created" && !p.has("successfully")
}

// namesActivity reports whether a phase is a noun for something that a controller does, such as Upgrade or Validation.
func (p phrase) namesActivity() bool {
	return strings.HasSuffix(p.last(), "tion") || p.has("create", "update", "upgrade", "install", "deploy", "deployment", "setup", "rollout", "restart", "scale", "delete", "recovery", "maintenance")
}

// isHistoryList reports whether a field's name is that of a list of past events, whose failures may no
// longer matter.
func isHistoryList(list phrase) bool {
	return list.aboutOtherTime() || list.has("events", "results", "revisions", "versions", "runs", "jobs", "backups", "restores", "snapshots",
		"operations", "attempts", "transitions", "log", "logs", "records", "executions", "builds", "phases", "stages", "steps")
}
