package gate_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	tc "github.com/upyet/upyet/internal/testing/cluster"
)

// unstarted is a webhook server with no listener.
type unstarted struct {
	webhook.Server
	draining func()
}

func (s unstarted) Start(ctx context.Context) error {
	<-ctx.Done()
	s.draining()
	return nil
}

func (s unstarted) use(_ *rest.Config, opts *ctrl.Options) { opts.WebhookServer = s }

// A refuser is a mutating webhook that gives its own text as the error.
type refuser string

func (r refuser) Default(context.Context, *corev1.ConfigMap) error { return errors.New(string(r)) }

func TestLaterRunTakesOverItsWebhookPathsAndChecks(t *testing.T) {
	s := newSite(t)
	server := unstarted{webhook.NewServer(webhook.Options{}), func() {}}
	o := s.operator(server.use)
	var runs atomic.Int64
	tc.Must(t, o.When("hooks", kind(s.gadget), func(mgr ctrl.Manager) error {
		run := fmt.Sprint("run ", runs.Add(1))
		mgr.GetWebhookServer().Register("/plain", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, run) }))
		fails := func(*http.Request) error { return errors.New(run) }
		return errors.Join(mgr.AddReadyzCheck("warm", fails), mgr.AddHealthzCheck("alive", fails),
			ctrl.NewWebhookManagedBy(mgr, &corev1.ConfigMap{}).WithDefaulter(refuser(run)).Complete())
	}))
	o.start()
	const review = `{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
		"request": {"operation": "CREATE", "object": {"apiVersion": "v1", "kind": "ConfigMap"}}}`
	for _, run := range []string{"run 1", "run 2"} {
		s.Install(t, s.gadget)
		o.notReady("hooks: warm: " + run)
		for _, path := range []string{"/plain", "/mutate--v1-configmap"} {
			req, answer := httptest.NewRequestWithContext(t.Context(), http.MethodPost, path, strings.NewReader(review)), httptest.NewRecorder()
			req.Header.Set("Content-Type", "application/json")
			if server.WebhookMux().ServeHTTP(answer, req); !strings.Contains(answer.Body.String(), run) {
				t.Errorf("in %s, %s answers %s", run, path, answer.Body)
			}
		}
		if o.Healthy() == nil {
			t.Error("its liveness check has no effect")
		}
		s.Uninstall(t, s.gadget)
		tc.Eventually(t, o.Ready)
		tc.Must(t, o.Healthy())
	}
}

func TestWebhookThatIsDrainingStillReadsFromTheCache(t *testing.T) {
	s := newSite(t)
	var o *operator
	read := func() error {
		return o.GetClient().Get(context.Background(), client.ObjectKey{Namespace: s.ns, Name: "app"}, &corev1.ConfigMap{})
	}
	last := make(chan error, 1)
	o = s.operator(unstarted{webhook.NewServer(webhook.Options{}), func() { last <- read() }}.use)
	o.GetWebhookServer()
	o.start()
	tc.Eventually(t, read)
	o.stop()
	tc.Must(t, <-last)
}
