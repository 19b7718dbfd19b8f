package plane

import "testing"

func TestAPortIsReservedWhileNothingListensOnIt(t *testing.T) {
	// Below the ports of the sandboxes that other tests run.
	const first, count = firstPort - 60, 60
	seen := map[int]bool{}
	for range 10 {
		p, err := reservePorts(first, count)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(p.release)
		for _, port := range []int{p.api, p.etcd, p.etcdPeer} {
			if seen[port] {
				t.Errorf("port %d was given out twice", port)
			}
			seen[port] = true
		}
	}
}
