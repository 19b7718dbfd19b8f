package health

import "slices"

// A sense is what an English word says about an object. No word here belongs to one vendor.
type sense int

const (
	plain sense = iota
	// up words say that something works.
	up
	// done words say that something has finished well.
	done
	// inForce words say that the spec has been acted on. For a kind with nothing else to say, that is enough.
	inForce
	// step words mark a stage on the way. Having passed one proves nothing.
	step
	// busy words say that something is under way.
	busy
	// lacking words say that something is absent or out of order, perhaps only for now.
	lacking
	// ailing words are failures, except as the reason why something is not ready: a slow start looks the same.
	ailing
	broken
	halted
)

func senseOf(word string) sense {
	switch word {
	case "ready", "readytouse", "available", "healthy", "operational", "online", "green", "ok", "synced", "synchronized", "insync",
		"synchronised", "reconciled", "uptodate", "atlatest", "programmed", "functional":
		return up
	case "succeeded", "successful", "successfully", "success", "complete", "completed", "finished", "done", "pass", "passed", "rolledout":
		return done
	case "running", "active", "deployed", "installed", "provisioned", "applied", "configured", "established", "bound", "valid",
		"accepted", "admitted", "connected", "serving", "stable", "enabled", "issued", "published", "attached", "compliant",
		"enforced", "reachable", "runnable", "live", "alive", "normal", "good", "inuse", "promoted", "activated", "loaded",
		"steady", "updated", "exists":
		return inForce
	case "created", "initialized", "initialised", "launched", "registered", "scheduled", "started", "resolved", "validated",
		"verified", "approved", "bootstrapped", "generated", "allocated", "assigned", "joined", "found", "satisfied":
		return step
	case "inprogress", "progressing", "reconciling", "pending", "waiting", "awaiting", "creating", "provisioning", "initializing",
		"initialising", "starting", "installing", "deploying", "updating", "upgrading", "scaling", "resizing", "restarting",
		"restoring", "recovering", "migrating", "issuing", "processing", "building", "preparing", "bootstrapping", "configuring",
		"reconfiguring", "applying", "syncing", "rolling", "promoting", "expanding", "rebalancing", "unpacking", "deleting",
		"terminating", "stopping", "draining", "disrupting", "remediating", "retrying", "pausing", "resuming", "queued":
		return busy
	case "missing", "unknown", "offline", "down", "outofsync", "outofdate", "outdated", "stale", "blocked", "unschedulable",
		"yellow", "red", "recoverable", "insufficient", "backoff", "expired", "fallback", "terminated", "deleted",
		"evicted", "killed":
		return lacking
	case "degraded", "unhealthy", "critical", "lost":
		return ailing
	case "failed", "failure", "failures", "fail", "failing", "error", "errors", "errored", "err", "invalid", "stalled", "stuck",
		"broken", "fatal", "terminal", "faulted", "faulty", "crashed", "crashloop", "rejected", "denied", "refused", "forbidden",
		"unauthorized", "aborted", "canceled", "cancelled", "timeout", "timedout", "exceeded", "conflict", "conflicted",
		"unsupported", "unrecoverable", "irrecoverable", "misconfigured", "misconfiguration", "unsuccessful", "rolledback",
		"exception", "bad", "malformed", "corrupted", "incompatible", "unable", "cannot":
		return broken
	case "paused", "suspended", "stopped", "halted", "hibernated", "hibernating", "hibernation", "shutdown", "onhold":
		return halted
	}
	return plain
}

// runsOnce reports a kind whose name says that it is meant to finish, so that Running is not enough.
func runsOnce(kind phrase) bool {
	return !kind.has("cron", "scheduled", "schedule", "periodic", "recurring") && slices.Contains([]string{
		"job", "run", "task", "workflow", "backup", "restore", "snapshot", "migration", "build", "test", "experiment", "analysis",
		"evaluation", "execution", "operation", "request", "import", "export", "upload", "download", "upgrade", "scan", "promotion",
	}, kind.head())
}

// records reports the name of a list of things that have happened, whose failures may be long past.
func records(list phrase) bool {
	return list.otherTime() || list.has("events", "results", "revisions", "versions", "runs", "jobs", "backups", "restores", "snapshots",
		"operations", "attempts", "transitions", "log", "logs", "records", "executions", "builds", "phases", "stages", "steps")
}
