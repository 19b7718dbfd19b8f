package plane

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
)

const loopback = "127.0.0.1"

type ports struct{ api, etcd, etcdPeer int }

// freePorts picks from below the ephemeral range, so that no outgoing
// connection takes the API server's port while it is stopped.
func freePorts() (ports, error) {
	var found []int
	var last error
	for range 100 {
		port := 15000 + rand.IntN(15000)
		l, err := net.Listen("tcp", address(port))
		if err != nil {
			last = err
			continue
		}
		defer func() { _ = l.Close() }() // Held until all are found, so that they differ.
		found = append(found, port)
		if len(found) == 3 {
			return ports{api: found[0], etcd: found[1], etcdPeer: found[2]}, nil
		}
	}
	return ports{}, fmt.Errorf("find free ports: %w", last)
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
