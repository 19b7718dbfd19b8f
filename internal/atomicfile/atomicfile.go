// Package atomicfile writes a file whole or not at all.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the file. Its error does not name the path.
func Write(path string, data []byte, mode fs.FileMode) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".upyet-*") // Its mode is 0600.
	if err != nil {
		return Cause(err)
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err == nil {
		_ = os.Chmod(file.Name(), mode) // Some mounts have no modes.
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return Cause(err)
}

// Cause is a file's error without the path, which may be a temporary one.
func Cause(err error) error {
	if failed := (*fs.PathError)(nil); errors.As(err, &failed) {
		return failed.Err
	}
	return err
}
