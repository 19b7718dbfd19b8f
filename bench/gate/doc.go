// Package gate measures upyet's gate beside controller-runtime's own retry. It holds only benchmarks.
package gate
