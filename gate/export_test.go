package gate

// Ready is the readiness check, without its HTTP server.
func (m *Manager) Ready() error { return m.ready(nil) }

// Healthy is the liveness check.
func (m *Manager) Healthy() error { return m.healthy(nil) }
