// Package layers holds no code. Its tests keep the direction of imports that
// docs/project/architecture.md describes.
package layers
