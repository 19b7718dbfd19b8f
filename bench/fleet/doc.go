// Package fleet measures upyet on many clusters. It holds only benchmarks.
package fleet
