package recorder

import (
	"errors"

	"github.com/prometheus/client_golang/prometheus"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/upyet/upyet/apis"
)

type metrics struct {
	apis, features stateSet
	unreadable     *prometheus.GaugeVec
}

// A stateSet has one series for each state of each subject. That of the current state is 1.
type stateSet struct {
	states  []string
	current *prometheus.GaugeVec
	changes *prometheus.CounterVec
}

func (s stateSet) setState(subject, current string) {
	for _, state := range s.states {
		value := 0.0
		if state == current {
			value = 1
		}
		s.current.WithLabelValues(subject, state).Set(value)
	}
}

func (s stateSet) transition(subject, current string) {
	s.setState(subject, current)
	s.changes.WithLabelValues(subject, current).Inc()
}

func register() (metrics, error) {
	var errs []error
	states := func(subject, what string, names ...string) stateSet {
		labels := []string{subject, "state"}
		return stateSet{
			states: names,
			current: registerOrReuse(&errs, prometheus.NewGaugeVec(prometheus.GaugeOpts{
				Name: "upyet_" + subject + "_state", Help: "1 for the state that " + what + " is in, and 0 for the others.",
			}, labels)),
			changes: registerOrReuse(&errs, prometheus.NewCounterVec(prometheus.CounterOpts{
				Name: "upyet_" + subject + "_changes_total", Help: "Changes of " + what + ", by the state that they led to.",
			}, labels)),
		}
	}
	m := metrics{
		apis:     states("api", "an API", apis.Unknown.String(), apis.Present.String(), apis.Absent.String()),
		features: states("feature", "a feature", string(Waiting), string(Running), string(Failed), string(Off)),
		unreadable: registerOrReuse(&errs, prometheus.NewGaugeVec(prometheus.GaugeOpts{
			Name: "upyet_api_unreadable", Help: "Informers of a served API whose list or watch the server refuses.",
		}, []string{"api"})),
	}
	return m, errors.Join(errs...)
}

// registerOrReuse registers the collector, or returns the one that is
// registered already. So the managers of one process share their series, as
// their controllers do.
func registerOrReuse[C prometheus.Collector](errs *[]error, collector C) C {
	err := ctrlmetrics.Registry.Register(collector)
	var duplicate prometheus.AlreadyRegisteredError
	if errors.As(err, &duplicate) {
		if existing, ok := duplicate.ExistingCollector.(C); ok {
			return existing
		}
	}
	*errs = append(*errs, err)
	return collector
}
