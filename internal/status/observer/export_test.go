package observer

import "time"

// DeferUntil makes the next Wait defer all that it may until t.
func (o *Observer) DeferUntil(t time.Time) { o.throttle.notBefore = t }
