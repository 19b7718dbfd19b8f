package observer

import "time"

// Cutoff says how recent the inputs of the verdicts must be.
type Cutoff struct {
	// Reads is the time before which a request to the API server is too old.
	Reads time.Time
	// Probes is the same for a probe that has passed. If it is zero, any age will do.
	Probes time.Time
}

// Unread is what still lacks an answer, good or bad, to a request that was sent no earlier than a Cutoff.
type Unread struct {
	// Any means that a list, a kind or a probe does.
	Any bool
	// Lists falls as lists are answered, which shows that the server is making progress.
	Lists int
}

// Unread returns what is older than the cutoff.
func (o *Observer) Unread(c Cutoff) Unread {
	return Unread{Any: !o.cache.AnsweredSince(c.Reads) || o.probes.anyStale(c), Lists: o.cache.PendingSince(c.Reads)}
}

// Resync requests again what is older than the cutoff. Repeating it sends nothing twice.
func (o *Observer) Resync(c Cutoff) {
	o.probes.resend(c)
	o.cache.Refresh(c.Reads)
}

// Abandon turns what is older than the cutoff into a timeout, which the next Sync reports.
func (o *Observer) Abandon(c Cutoff) {
	o.cache.Abandon(c.Reads)
	o.probes.abandon(c)
}

// LastChange returns when something that had already been read last changed.
func (o *Observer) LastChange() time.Time { return o.cache.LastChange() }
