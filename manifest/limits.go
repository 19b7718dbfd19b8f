package manifest

import "errors"

const (
	mebibyte = 1 << 20

	maxFileBytes  = 128 * mebibyte
	maxTotalBytes = 512 * mebibyte
	maxObjects    = 200_000
	// maxDepth is about four times that of the deepest well-known CRDs.
	maxDepth = 200
	// maxAliasBytes bounds what YAML aliases add, counting nodeBytes for each value besides its text.
	maxAliasBytes = 64 * mebibyte
	nodeBytes     = 32
)

// errLimit is wrapped by every error for an exceeded limit.
var errLimit = errors.New("over the limit")

// A budget is what is left of the limits that span the whole input.
type budget struct{ bytes, aliasBytes, objects int }
