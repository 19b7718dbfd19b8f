package atomicfile_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/upyet/upyet/internal/atomicfile"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expectOnly checks that path is the only entry of its directory.
func expectOnly(t *testing.T, path string) {
	t.Helper()
	entries, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	if len(entries) != 1 || entries[0].Name() != filepath.Base(path) {
		t.Errorf("the directory holds %v", entries)
	}
}

func TestWriteSetsContentAndModeAndLeavesNoTemporaryFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "report")
	for _, c := range []struct {
		content string
		mode    fs.FileMode
	}{{"a new file", 0o644}, {"shorter", 0o600}} {
		must(t, atomicfile.Write(path, []byte(c.content), c.mode))
		data, err := os.ReadFile(path)
		must(t, err)
		info, err := os.Stat(path)
		must(t, err)
		if string(data) != c.content || info.Mode().Perm() != c.mode && runtime.GOOS != "windows" {
			t.Errorf("got %q with mode %s, want %q with mode %s", data, info.Mode(), c.content, c.mode)
		}
		expectOnly(t, path)
	}
}

func TestOpenReaderKeepsTheOldContent(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be replaced on Windows")
	}
	path := filepath.Join(t.TempDir(), "report")
	must(t, os.WriteFile(path, []byte("old"), 0o600))
	reader, err := os.Open(path)
	must(t, err)
	defer func() { _ = reader.Close() }()

	must(t, atomicfile.Write(path, []byte("new"), 0o600))
	if data, err := io.ReadAll(reader); err != nil || string(data) != "old" {
		t.Errorf("got %q, %v", data, err)
	}
}

func TestFailedRenameLeavesNoTemporaryFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "directory")
	must(t, os.Mkdir(path, 0o700))
	if err := atomicfile.Write(path, []byte("new"), 0o600); err == nil {
		t.Error("a directory was replaced")
	}
	expectOnly(t, path)
}

func TestMissingDirectoryIsReportedWithoutTheTemporaryPath(t *testing.T) {
	err := atomicfile.Write(filepath.Join(t.TempDir(), "absent", "report"), nil, 0o600)
	if !errors.Is(err, fs.ErrNotExist) || strings.Contains(err.Error(), "absent") {
		t.Errorf("got %v", err)
	}
}

func TestCauseKeepsOtherErrors(t *testing.T) {
	for _, err := range []error{nil, io.ErrShortWrite} {
		if got := atomicfile.Cause(err); !errors.Is(got, err) {
			t.Errorf("got %v, want %v", got, err)
		}
	}
}
