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

// An offlineServer is a webhook server with no listener.
type offlineServer struct {
	webhook.Server
	onShutdown func()
}

func (s offlineServer) Start(ctx context.Context) error {
	<-ctx.Done()
	s.onShutdown()
	return nil
}

func (s offlineServer) use(_ *rest.Config, opts *ctrl.Options) { opts.WebhookServer = s }

// A denyingWebhook is a mutating webhook that returns its own text as the error.
type denyingWebhook string

func (d denyingWebhook) Default(context.Context, *corev1.ConfigMap) error {
	return errors.New(string(d))
}

func TestLaterRunTakesOverItsWebhookPathsAndChecks(t *testing.T) {
	env := newTestEnv(t)
	server := offlineServer{webhook.NewServer(webhook.Options{}), func() {}}
	o := env.operator(server.use)
	var runs atomic.Int64
	tc.Must(t, o.When("hooks", kind(env.gadget), func(mgr ctrl.Manager) error {
		run := fmt.Sprint("run ", runs.Add(1))
		mgr.GetWebhookServer().Register("/plain", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, run) }))
		fails := func(*http.Request) error { return errors.New(run) }
		return errors.Join(mgr.AddReadyzCheck("warm", fails), mgr.AddHealthzCheck("alive", fails),
			ctrl.NewWebhookManagedBy(mgr, &corev1.ConfigMap{}).WithDefaulter(denyingWebhook(run)).Complete())
	}))
	o.start()
	const review = `{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
		"request": {"operation": "CREATE", "object": {"apiVersion": "v1", "kind": "ConfigMap"}}}`
	for _, run := range []string{"run 1", "run 2"} {
		env.Install(t, env.gadget)
		o.awaitNotReady("hooks: warm: " + run)
		for _, path := range []string{"/plain", "/mutate--v1-configmap"} {
			req, answer := httptest.NewRequestWithContext(t.Context(), http.MethodPost, path, strings.NewReader(review)), httptest.NewRecorder()
			req.Header.Set("Content-Type", "application/json")
			server.WebhookMux().ServeHTTP(answer, req)
			if !strings.Contains(answer.Body.String(), run) {
				t.Errorf("in %s, %s answers %s", run, path, answer.Body)
			}
		}
		if o.Healthy() == nil {
			t.Error("its liveness check has no effect")
		}
		env.Uninstall(t, env.gadget)
		tc.Eventually(t, o.Ready)
		tc.Must(t, o.Healthy())
	}
}

func TestWebhookThatIsDrainingStillReadsFromTheCache(t *testing.T) {
	env := newTestEnv(t)
	var o *operator
	read := func() error {
		return o.GetClient().Get(context.Background(), client.ObjectKey{Namespace: env.ns, Name: "app"}, &corev1.ConfigMap{})
	}
	last := make(chan error, 1)
	o = env.operator(offlineServer{webhook.NewServer(webhook.Options{}), func() { last <- read() }}.use)
	o.GetWebhookServer()
	o.start()
	tc.Eventually(t, read)
	o.stop()
	tc.Must(t, <-last)
}
