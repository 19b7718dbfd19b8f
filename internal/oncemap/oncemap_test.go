package oncemap_test

import (
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/upyet/upyet/internal/oncemap"
)

func TestConcurrentCallersShareOneCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m oncemap.Map[string, int32]
		var calls atomic.Int32
		release := make(chan struct{})
		f := func() (int32, error) {
			<-release
			return calls.Add(1), t.Context().Err()
		}
		entry := m.Start("a", f)
		for range 3 {
			go func() {
				if got, _ := m.Do("a", f); got != 1 {
					t.Errorf("got %d, want the first call's result", got)
				}
			}()
		}
		if got, _ := m.Do("b", func() (int32, error) { return 7, nil }); got != 7 {
			t.Errorf("got %d for another key", got)
		}
		synctest.Wait()
		select {
		case <-entry.Done():
			t.Error("the entry is done before its call has returned")
		default:
		}
		close(release)
		m.Wait()
		if calls.Load() != 1 || len(m.Entries()) != 2 {
			t.Errorf("%d calls and %d entries, want 1 and 2", calls.Load(), len(m.Entries()))
		}
	})
}

func TestErrorIsKept(t *testing.T) {
	var m oncemap.Map[string, int]
	want := errors.New("forbidden")
	_, _ = m.Do("a", func() (int, error) { return 0, want })
	if _, err := m.Do("a", func() (int, error) { return 1, nil }); !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}
