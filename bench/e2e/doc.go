// Package e2e runs upyet, and kubectl beside it, on a cluster with a real node.
// docs/project/benchmarks.md says how.
package e2e
