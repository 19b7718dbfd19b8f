package cli

import (
	"errors"

	"github.com/spf13/pflag"

	"github.com/upyet/upyet/internal/status/probe"
	"github.com/upyet/upyet/wait"
)

// probeFlags configure whether and how routes are checked with real requests.
type probeFlags struct {
	enabled bool
	opts    wait.Probe
}

func (f *probeFlags) bind(flags *pflag.FlagSet) {
	flags.BoolVar(&f.enabled, "probe", false, "Send a real GET for each host and path before an Ingress or an HTTPRoute is available")
	flags.StringVar(&f.opts.Address, "probe-address", "", "Probe this `HOST:PORT` instead of the published address")
	flags.StringVar(&f.opts.TLSAddress, "probe-tls-address", "", "Send HTTPS probes to this `HOST:PORT`, if it is another")
	flags.Var((*statusList)(&f.opts.Statuses), "probe-status", "The statuses that pass, such as 200,404 or 2xx (default 200-499, except 404 and 421)")
	flags.BoolVar(&f.opts.Insecure, "probe-insecure", false, "Let a probe accept any certificate")
}

// options returns nil without --probe.
func (f probeFlags) options() (opts *wait.Probe, err error) {
	switch o := f.opts; {
	case f.enabled:
		return &o, probe.Options(o).Check()
	case o.Address != "" || o.TLSAddress != "" || len(o.Statuses) > 0 || o.Insecure:
		err = errors.New("the --probe-… flags do nothing without --probe; add it")
	}
	return nil, err
}

// statusList is the value of --probe-status, which can be repeated.
type statusList []int

func (s *statusList) String() string { return "" }
func (s *statusList) Type() string   { return "LIST" }

func (s *statusList) Set(value string) error {
	more, err := probe.ParseStatuses(value)
	*s = append(*s, more...)
	return err
}
