// Package pods measures how upyet's CPU time grows with the pods of one
// Deployment. With -update, the benchmark writes its table into the docs.
package pods
