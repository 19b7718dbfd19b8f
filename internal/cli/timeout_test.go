package cli

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestReadingCountsAgainstTheTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		load := func(ctx context.Context) error {
			select {
			case <-time.After(40 * time.Second):
			case <-ctx.Done():
			}
			return ctx.Err()
		}
		minute, none := timeout{limit: time.Minute}, timeout{}
		if err := minute.read(t.Context(), load); err != nil || minute.left() != 20*time.Second {
			t.Errorf("%v, with %s left", err, minute.left())
		}
		if err := minute.read(t.Context(), load); err == nil || minute.reading != time.Minute {
			t.Errorf("the second input: %v, after %s", err, minute.reading)
		}
		if err := none.read(t.Context(), load); err != nil || none.left() != 0 {
			t.Errorf("with no limit: %v, with %s left", err, none.left())
		}
	})
}

func TestStalledKubeconfigEndsAtTheTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stalled := make(chan string)
		defer close(stalled)
		_, err := readKubeconfig(t.Context(), &app{timeout: timeout{limit: time.Minute}}, func() (string, error) { return <-stalled, nil })
		if err == nil {
			t.Error("it got a kubeconfig")
		}
	})
}
