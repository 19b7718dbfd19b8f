package manifest

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	stdinName    = "<stdin>"
	fetchTimeout = 2 * time.Minute
)

type loader struct {
	Input
	budget   budget
	objects  []Object
	warnings []string
	// skippedDir is a subdirectory that was skipped because Recursive is not set.
	skippedDir string
	visit      visitFunc
	fromHelm   bool
}

func newLoader(in Input, visit visitFunc) *loader {
	return &loader{Input: in, visit: visit, budget: budget{bytes: maxTotalBytes, aliasBytes: maxAliasBytes, objects: maxObjects}}
}

func (l *loader) path(ctx context.Context, path string) error {
	switch {
	case path == "-" && l.Stdin == nil:
		return errorAt(Source{File: stdinName}, "there is no standard input")
	case path == "-":
		return untilDone(ctx, stdinName, func() error { return l.read(stdinName, contextReader{ctx, l.Stdin}) })
	case path == "":
		return errors.New("a path is empty; is a variable unset?")
	case strings.HasPrefix(path, "http://"), strings.HasPrefix(path, "https://"):
		return l.url(ctx, path)
	}
	info, err := os.Stat(path)
	if err != nil {
		return fileError(path, err)
	}
	if info.IsDir() {
		return l.directory(ctx, path, nil)
	}
	return l.file(ctx, path)
}

// directory reads the manifests in dir. It follows symbolic links, except back to one of parents.
func (l *loader) directory(ctx context.Context, dir string, parents []fs.FileInfo) error {
	self, err := os.Stat(dir)
	if err != nil {
		return fileError(dir, err)
	}
	for _, parent := range parents {
		if os.SameFile(parent, self) {
			return nil
		}
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return fileError(dir, err)
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue // Such as .git, .sops.yaml, and the ._ files that macOS leaves.
		}
		path := filepath.Join(dir, entry.Name())
		info, err := os.Stat(path)
		switch isDir := err == nil && info.IsDir(); {
		case isDir && l.Recursive:
			err = l.directory(ctx, path, append(parents, self))
		case isDir:
			l.skippedDir = path
		case hasManifestExtension(path):
			err = l.file(ctx, path)
		default:
			err = nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func hasManifestExtension(path string) bool {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".yaml", ".yml", ".json":
		return true
	}
	return false
}

func (l *loader) file(ctx context.Context, path string) error {
	return untilDone(ctx, path, func() error { return l.openAndRead(ctx, path) })
}

func (l *loader) openAndRead(ctx context.Context, path string) error {
	f, err := os.Open(path)
	if err != nil {
		return fileError(path, err)
	}
	defer func() { _ = f.Close() }()
	stop := context.AfterFunc(ctx, func() { _ = f.Close() }) // This ends a read of a named pipe.
	defer stop()
	if info, err := f.Stat(); err == nil && info.Size() > maxFileBytes {
		return tooLargeError(path)
	}
	return l.read(path, f)
}

func fileError(path string, err error) error {
	var inner *fs.PathError
	if errors.As(err, &inner) {
		err = inner.Err
	}
	return &Error{Source: Source{File: path}, Err: err}
}

func (l *loader) url(ctx context.Context, address string) error {
	at := Source{File: withoutCredentials(address)}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return errorAt(at, "not a valid URL")
	}
	resp, err := cmp.Or(l.Client, http.DefaultClient).Do(req)
	if err != nil {
		return errorAt(at, "cannot be fetched: %w", errors.Unwrap(err))
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		return errorAt(at, "the server answered %d %s", resp.StatusCode, strings.ToLower(http.StatusText(resp.StatusCode)))
	}
	return l.read(at.File, resp.Body)
}

func displayName(path string) string {
	if path == "-" {
		return stdinName
	}
	return withoutCredentials(path)
}

// withoutCredentials returns a URL without its user and its query, which may hold tokens.
func withoutCredentials(address string) string {
	if !strings.Contains(address, "://") {
		return address
	}
	u, err := url.Parse(address)
	if err != nil {
		return "<URL>"
	}
	u.User, u.RawQuery = nil, ""
	return u.String()
}

func (l *loader) read(name string, r io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(r, maxFileBytes+1))
	if err != nil {
		return fileError(name, err)
	}
	return l.parse(name, data, false)
}

func (l *loader) parse(name string, data []byte, rendered bool) error {
	if len(data) > maxFileBytes {
		return tooLargeError(name)
	}
	l.budget.bytes -= len(data)
	if l.budget.bytes < 0 {
		return errorAt(Source{File: name}, "the input is %w of %d MiB in all; apply it in parts", errLimit, maxTotalBytes/mebibyte)
	}
	f := newFile(name, &l.budget, l.visit)
	f.saved, f.allRendered = l.Saved, rendered
	err := f.parse(data)
	l.fromHelm = l.fromHelm || f.anyRendered
	l.objects, l.warnings = append(l.objects, f.objects...), append(l.warnings, f.warnings...)
	return err
}

func tooLargeError(name string) error {
	return errorAt(Source{File: name}, "it is %w of %d MiB; split it", errLimit, maxFileBytes/mebibyte)
}

func (l *loader) emptyError(hooks int) error {
	var names []string
	for _, path := range append([]string{l.Kustomize}, l.Paths...) {
		if path != "" {
			names = append(names, displayName(path))
		}
	}
	at := Source{File: strings.Join(names, ", ")}
	switch {
	case hooks > 0:
		return errorAt(at, "%w but Helm hooks that are left out", ErrEmpty)
	case l.skippedDir != "":
		return errorAt(at, "%w; add -R to read directories such as %s", ErrEmpty, l.skippedDir)
	}
	return &Error{Source: at, Err: ErrEmpty}
}
