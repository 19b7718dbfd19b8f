package plane

import (
	"strconv"
	"strings"
)

func (p *Plane) etcdFlags() []string {
	client, peer := loopbackURL(p.ports.etcd), loopbackURL(p.ports.etcdPeer)
	cert, key := p.path(certFile), p.path(keyFile)
	return []string{
		"--data-dir=" + p.path("etcd"),
		"--unsafe-no-fsync",
		"--listen-client-urls=" + client, "--advertise-client-urls=" + client,
		"--listen-peer-urls=" + peer, "--initial-advertise-peer-urls=" + peer, "--initial-cluster=default=" + peer,
		// Client certificates keep the machine's other users from going around RBAC.
		"--cert-file=" + cert, "--key-file=" + key, "--trusted-ca-file=" + cert, "--client-cert-auth",
		"--peer-cert-file=" + cert, "--peer-key-file=" + key, "--peer-trusted-ca-file=" + cert, "--peer-client-cert-auth",
	}
}

func (p *Plane) apiServerFlags() []string {
	cert, key := p.path(certFile), p.path(keyFile)
	return []string{
		"--bind-address=" + loopback, "--secure-port=" + strconv.Itoa(p.ports.api),
		// A loopback address may be advertised only if nothing publishes it as an endpoint.
		"--advertise-address=" + loopback, "--endpoint-reconciler-type=none",
		// The API server dials webhooks and aggregated APIs at their cluster
		// IP. On loopback that fails at once, and never leaves the machine.
		"--service-cluster-ip-range=127.96.0.0/16",
		"--tls-cert-file=" + cert, "--tls-private-key-file=" + key,
		"--etcd-servers=" + loopbackURL(p.ports.etcd),
		"--etcd-cafile=" + cert, "--etcd-certfile=" + cert, "--etcd-keyfile=" + key,
		"--token-auth-file=" + p.path(tokenFile), "--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + key, "--service-account-signing-key-file=" + key,
		"--allow-privileged",
		"--shutdown-watch-termination-grace-period=1s",
	}
}

func (p *Plane) controllerFlags() []string {
	controllers := []string{
		"deployment", "replicaset", "replicationcontroller", "statefulset", "daemonset",
		"job", "cronjob", "ttl-after-finished", "horizontal-pod-autoscaler", "disruption",
		"endpoints", "endpointslice", "endpointslice-mirroring",
		"garbage-collector", "pod-garbage-collector", "namespace", "resourcequota",
		"serviceaccount", "serviceaccount-token", "root-ca-certificate-publisher", "clusterrole-aggregation",
		"persistentvolume-binder", "persistentvolumeclaim-protection", "persistentvolume-protection", "ephemeral-volume",
	}
	return []string{
		"--kubeconfig=" + p.Kubeconfig(),
		"--controllers=" + strings.Join(controllers, "-controller,") + "-controller",
		"--leader-elect=false", "--secure-port=0",
		"--service-account-private-key-file=" + p.path(keyFile), "--root-ca-file=" + p.path(certFile),
		// The default is under /usr/libexec, and is created if it is missing.
		"--flex-volume-plugin-dir=" + p.path("flexvolume"),
		"--kube-api-qps=1000", "--kube-api-burst=2000",
	}
}
