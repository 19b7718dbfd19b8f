// Package agent measures upyet agent with many Works. It holds only benchmarks.
package agent
