//go:build unix

package manifest_test

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/upyet/upyet/manifest"
)

func TestStalledInputEndsWithTheContext(t *testing.T) {
	stdin, writer := io.Pipe()
	defer func() { _ = writer.Close() }()
	for name, c := range map[string]struct {
		in manifest.Input
		// opened gives the pipe a writer, so that the read blocks instead of the open.
		opened bool
		want   string
	}{
		"stdin":                 {manifest.Input{Paths: []string{"-"}, Stdin: stdin}, false, "<stdin>"},
		"a pipe with no writer": {manifest.Input{Paths: []string{"app/pipe.yaml"}}, false, "app/pipe.yaml"},
		"a silent pipe":         {manifest.Input{Paths: []string{"app/pipe.yaml"}}, true, "app/pipe.yaml"},
		"a pipe in a directory": {manifest.Input{Paths: []string{"app"}}, false, "app/pipe.yaml"},
		"a kustomization":       {manifest.Input{Kustomize: "."}, true, "."},
	} {
		t.Run(name, func(t *testing.T) {
			writeFiles(t, map[string]string{"kustomization.yaml": "resources: [app/pipe.yaml]", "app/README": ""})
			if err := unix.Mkfifo("app/pipe.yaml", 0o600); err != nil {
				t.Fatal(err)
			}
			open := func() {
				pipe, err := os.OpenFile("app/pipe.yaml", os.O_RDWR, 0)
				if err != nil {
					t.Fatal(err)
				}
				t.Cleanup(func() { _ = pipe.Close() })
			}
			defer open() // This releases an abandoned open.
			if c.opened {
				open()
			}
			check := func(load func(context.Context) error) {
				ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
				defer cancel()
				if err := load(ctx); !errors.Is(err, context.DeadlineExceeded) || !strings.HasPrefix(err.Error(), c.want+": reading it did not finish") {
					t.Errorf("got %v", err)
				}
			}
			check(func(ctx context.Context) error { _, err := manifest.Load(ctx, c.in); return err })
			if c.in.Paths != nil {
				check(func(ctx context.Context) error { _, err := manifest.LoadRules(ctx, c.in); return err })
			}
		})
	}
}
