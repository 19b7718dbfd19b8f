// Package deploy runs upyet, kubectl and Helm on the same manifests, on Linux. With
// -update, a benchmark writes its table into docs/project/benchmarks.md.
package deploy
