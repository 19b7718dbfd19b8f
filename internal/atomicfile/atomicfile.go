// Package atomicfile replaces a file atomically, so that a reader sees either the old content or the new.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Write writes data to a temporary file and renames that to path. The caller should add the path to its error.
func Write(path string, data []byte, mode fs.FileMode) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".upyet-*") // Its mode is 0600.
	if err != nil {
		return Cause(err)
	}
	_, err = file.Write(data)
	err = errors.Join(err, file.Close())
	if err == nil {
		_ = os.Chmod(file.Name(), mode) // Some file systems do not support modes.
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return Cause(err)
}

// Cause returns the error inside a PathError, whose path may be that of a temporary file. It
// returns any other error unchanged.
func Cause(err error) error {
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		return pathErr.Err
	}
	return err
}
