package health_test

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	. "github.com/upyet/upyet/health"
)

func TestOnlyARefusedPullFailsByItself(t *testing.T) {
	for message, state := range map[string]State{
		`rpc error: code = NotFound desc = failed to pull and unpack image "r.example/a:1": r.example/a:1: not found`: Failed,
		`pull access denied, repository does not exist or may require authorization`:                                  Failed,
		`failed to authorize: unexpected status from GET request to https://r.example/token: 403 Forbidden`:           Failed,
		`reading manifest 1 in r.example/a: manifest unknown`:                                                         Failed,
		`no match for platform in manifest`:                                                                           Failed,
		`failed to pull image "r.example/timeout-429:1": r.example/timeout-429:1: not found`:                          Failed,

		`unexpected status code https://r.example/v2/a/manifests/1: 429 Too Many Requests`: NotYet,
		`denied: toomanyrequests: rate exceeded`:                                           NotYet,
		`pull QPS exceeded`:                                                                NotYet,
		`rpc error: code = DeadlineExceeded desc = context deadline exceeded`:              NotYet,
		`Head "https://r.example/v2/not-found/manifests/denied": dial tcp: i/o timeout`:    NotYet,
		`failed to pull image "r.example/forbidden:1": unexpected EOF`:                     NotYet,
		`Back-off pulling image "a": ErrImagePull: 503 Service Unavailable`:                NotYet,
		// No error at all, an hour on: by now the kubelet has tried again.
		`Back-off pulling image "a"`: Failed,
	} {
		p := pod("a", waiting(fmt.Sprintf("ImagePullBackOff, message: %q", message)))
		if got := Judge(p, Env{Now: start.Add(time.Hour)}); got.State != state {
			t.Errorf("%s: got %s, want %s", message, got.State, state)
		}
	}
}

func TestAPullAndItsBackOffReadTheSame(t *testing.T) {
	var history History
	var first string
	for _, status := range []string{
		`ErrImagePull, message: "pull QPS exceeded"`,
		`ImagePullBackOff, message: 'Back-off pulling image "a": ErrImagePull: pull QPS exceeded'`,
		`ImagePullBackOff, message: 'Back-off pulling image "a"'`,
	} {
		got := Judge(pod("a", waiting(status)), Env{Now: start, History: &history}).Message
		first = cmp.Or(first, got)
		if got != first {
			t.Errorf("%s: got %q, want %q", status, got, first)
		}
	}
}
