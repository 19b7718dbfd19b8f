package plane

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
)

const loopback = "127.0.0.1"

// Ports come from below the ephemeral range, so that no outgoing connection
// takes the API server's port while it is stopped.
const firstPort, portCount = 15000, 15000

// ports are reserved against other sandboxes until they are released.
type ports struct {
	api, etcd, etcdPeer int
	reservations        []net.PacketConn
}

// reservePorts picks free ports at random from the count that begin at first.
func reservePorts(first, count int) (ports, error) {
	var p ports
	var last error
	wanted := []*int{&p.api, &p.etcd, &p.etcdPeer}
	for _, offset := range rand.Perm(count)[:min(count, 100)] {
		reservation, err := reserve(first + offset)
		if err != nil {
			last = err
			continue
		}
		*wanted[len(p.reservations)] = first + offset
		if p.reservations = append(p.reservations, reservation); len(p.reservations) == len(wanted) {
			return p, nil
		}
	}
	p.release()
	return ports{}, fmt.Errorf("find free ports: %w", last)
}

// reserve holds the UDP port of the same number as a free TCP port. The TCP port looks free to
// another sandbox until its component has started, and whenever that is stopped.
func reserve(port int) (net.PacketConn, error) {
	reservation, err := net.ListenPacket("udp", address(port))
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address(port))
	if err != nil {
		return nil, errors.Join(err, reservation.Close())
	}
	_ = listener.Close()
	return reservation, nil
}

func (p ports) release() {
	for _, reservation := range p.reservations {
		_ = reservation.Close()
	}
}

func dial(ctx context.Context, port int) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address(port))
	if err != nil {
		return err
	}
	return conn.Close()
}

func address(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

func loopbackURL(port int) string { return "https://" + address(port) }
