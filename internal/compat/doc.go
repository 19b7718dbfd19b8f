// Package compat holds no code. Its tests keep what users of a release rely on:
// the commands' JSON and exit codes, rule files, and the agent's records. They
// run upyet as a program, so they can run a released one too. The flags have
// their golden file in internal/cli, and the Go API has scripts/apidiff.
//
// After a change that only adds, rewrite the golden files and read the diff:
//
//	go test ./internal/cli ./internal/compat -run Golden -update
//
// After a release, add its commit to .ci/released-commits, and record what its agent writes:
//
//	git worktree add ../released COMMIT
//	go -C ../released build -o upyet ./cmd/upyet
//	go test ./internal/compat -run Agent -update -upyet $PWD/../released/upyet -record COMMIT
//
// Never edit or remove a recording, as clusters still hold such records.
package compat
