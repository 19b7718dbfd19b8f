package probe

import (
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// Options are those of wait.Probe, which says what each means.
type Options struct {
	Address, TLSAddress string
	Statuses            []int
	Insecure            bool
	RootCAs             *x509.CertPool
}

const lowestStatus, highestStatus = 200, 599

// Check returns an error if the options are invalid.
func (o Options) Check() error {
	for _, address := range []string{o.Address, o.TLSAddress} {
		if address == "" {
			continue
		}
		host, port, err := net.SplitHostPort(address)
		if number, _ := strconv.ParseUint(port, 10, 32); err != nil || !validHost(host) || len(validation.IsValidPortNum(int(number))) > 0 {
			// The address is not quoted, as a URL may hold a password.
			return errors.New("a probe address must be HOST:PORT, such as localhost:8080 or [::1]:8443, with no scheme or path")
		}
	}
	for _, status := range o.Statuses {
		if status < lowestStatus || status > highestStatus {
			return fmt.Errorf("the probe status %d is not between %d and %d", status, lowestStatus, highestStatus)
		}
	}
	return nil
}

func validHost(host string) bool {
	_, err := netip.ParseAddr(host)
	name := strings.NewReplacer("_", "-").Replace(strings.TrimSuffix(strings.ToLower(host), "."))
	return err == nil || len(validation.IsDNS1123Subdomain(name)) == 0
}

// ParseStatuses parses a list such as "200,401-403,3xx".
func ParseStatuses(text string) (statuses []int, err error) {
	for part := range strings.SplitSeq(strings.ToLower(text), ",") {
		part = strings.TrimSpace(part)
		first, last, ranged := strings.Cut(part, "-")
		if class, ok := strings.CutSuffix(part, "xx"); ok {
			first, last = class+"00", class+"99"
		} else if !ranged {
			last = first
		}
		from, _ := strconv.Atoi(first)
		to, _ := strconv.Atoi(last)
		if from < lowestStatus || to < from || to > highestStatus {
			return nil, fmt.Errorf("%q is not a status from %d to %d; give a list such as 200,401-403,3xx", part, lowestStatus, highestStatus)
		}
		for status := from; status <= to; status++ {
			statuses = append(statuses, status)
		}
	}
	return statuses, nil
}

// passes reports whether the status is a success. It takes a 404 and a 421 for
// the gateway's own "no such route", and a 500 for its "no such backend".
// A 401 or a 405 shows that a backend has answered.
func (o Options) passes(status int) bool {
	if len(o.Statuses) > 0 {
		return slices.Contains(o.Statuses, status)
	}
	return status >= http.StatusOK && status < http.StatusInternalServerError && status != http.StatusNotFound && status != http.StatusMisdirectedRequest
}
