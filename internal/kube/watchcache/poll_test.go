package watchcache

import (
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestPollsSlowDownWithTheirNumberUntilSomethingChanges(t *testing.T) {
	var all atomic.Int64
	all.Store(999)
	p, obj := pollPace{all: &all}, &unstructured.Unstructured{}
	poll := func(version string) time.Duration {
		obj.SetResourceVersion(version)
		p.observe([]*unstructured.Unstructured{obj})
		if err := p.delay(errWatchForbidden); errors.Is(err, errWatchForbidden) {
			t.Fatal("it is left to the Loop's backoff")
		}
		return p.backoff.Next(nil)
	}
	for range 20 {
		poll("1")
	}
	if delay := poll("1"); delay < 25*time.Second || delay > 50*time.Second {
		t.Errorf("one of 1,000 unchanged objects is polled after %s", delay)
	}
	if delay := poll("2"); delay > 100*time.Millisecond {
		t.Errorf("an object that has changed is polled after %s", delay)
	}
	p.setPolling(false)
	if all.Load() != 999 {
		t.Errorf("%d sources count as polling", all.Load())
	}
}
