package manifest_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/manifest"
)

// savedPod is a pod as kubectl get writes it. Each copy has its own number in place of NUMBER.
const savedPod = `apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: "2026-01-01T00:00:00Z"
  generateName: web-7d9c6b5f48-
  labels: {app: web, pod-template-hash: 7d9c6b5f48}
  name: web-7d9c6b5f48-NUMBER
  namespace: shop
  ownerReferences: [{apiVersion: apps/v1, blockOwnerDeletion: true, controller: true, kind: ReplicaSet, name: web-7d9c6b5f48, uid: 1f0e8a52-6c1d-4c0e-9d55-3b7e5a1c9f20}]
  resourceVersion: "1NUMBER"
  uid: 9b2d7c14-0a3e-4f6b-8c21-5e4d3aNUMBER
spec:
  containers:
  - env: [{name: PORT, value: "8080"}, {name: POD, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}]
    image: registry.example.com/shop/web:1.4.2
    imagePullPolicy: IfNotPresent
    name: app
    ports: [{containerPort: 8080, name: http, protocol: TCP}]
    readinessProbe: {failureThreshold: 3, httpGet: {path: /ready, port: http, scheme: HTTP}, periodSeconds: 10, successThreshold: 1, timeoutSeconds: 1}
    resources: {limits: {memory: 256Mi}, requests: {cpu: 100m, memory: 128Mi}}
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
    volumeMounts: [{mountPath: /var/run/secrets/kubernetes.io/serviceaccount, name: kube-api-access-NUMBER, readOnly: true}]
  dnsPolicy: ClusterFirst
  enableServiceLinks: true
  nodeName: node-1
  preemptionPolicy: PreemptLowerPriority
  priority: 0
  restartPolicy: Always
  schedulerName: default-scheduler
  securityContext: {}
  serviceAccount: default
  serviceAccountName: default
  terminationGracePeriodSeconds: 30
  tolerations:
  - {effect: NoExecute, key: node.kubernetes.io/not-ready, operator: Exists, tolerationSeconds: 300}
  - {effect: NoExecute, key: node.kubernetes.io/unreachable, operator: Exists, tolerationSeconds: 300}
  volumes:
  - name: kube-api-access-NUMBER
    projected:
      defaultMode: 420
      sources:
      - serviceAccountToken: {expirationSeconds: 3607, path: token}
      - configMap: {items: [{key: ca.crt, path: ca.crt}], name: kube-root-ca.crt}
      - downwardAPI: {items: [{fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}, path: namespace}]}
status:
  conditions:
  - {lastProbeTime: null, lastTransitionTime: "2026-01-01T00:00:01Z", status: "True", type: Initialized}
  - {lastProbeTime: null, lastTransitionTime: "2026-01-01T00:00:05Z", status: "True", type: Ready}
  - {lastProbeTime: null, lastTransitionTime: "2026-01-01T00:00:05Z", status: "True", type: ContainersReady}
  - {lastProbeTime: null, lastTransitionTime: "2026-01-01T00:00:00Z", status: "True", type: PodScheduled}
  containerStatuses:
  - containerID: containerd://5c1f0d7e9a3b4c6d8e2f1a0b9c8d7e6f5a4b3c2d1e0f9a8b7c6d5e4f3aNUMBER
    image: registry.example.com/shop/web:1.4.2
    imageID: registry.example.com/shop/web@sha256:0b9c8d7e6f5a4b3c2d1e0f9a8b7c6d5e4f3a2b1c5c1f0d7e9a3b4c6d8e2f1a0b
    lastState: {}
    name: app
    ready: true
    restartCount: 0
    started: true
    state: {running: {startedAt: "2026-01-01T00:00:02Z"}}
  hostIP: 10.0.0.1
  phase: Running
  podIP: fd00::NUMBER
  podIPs: [{ip: "fd00::NUMBER"}]
  qosClass: Burstable
  startTime: "2026-01-01T00:00:00Z"
`

// BenchmarkPeakMemory reports the peak memory of loading 127 MB.
func BenchmarkPeakMemory(b *testing.B) {
	const size = 127_000_000
	compact, err := yaml.YAMLToJSON([]byte(savedPod))
	tc.Must(b, err)
	block, err := yaml.JSONToYAML(compact)
	tc.Must(b, err)
	var indented bytes.Buffer
	tc.Must(b, json.Indent(&indented, compact, "        ", "    "))
	item := "- " + strings.ReplaceAll(strings.TrimSpace(string(block)), "\n", "\n  ") + "\n"

	for _, form := range []struct{ name, head, item, between, tail string }{
		{"YAML List", "apiVersion: v1\nitems:\n", item, "", "kind: List\nmetadata:\n  resourceVersion: \"\"\n"},
		{"YAML documents", "", string(block), "---\n", ""},
		{"JSON List", "{\n    \"apiVersion\": \"v1\",\n    \"items\": [\n", "        " + indented.String(), ",\n", "\n    ],\n    \"kind\": \"List\"\n}\n"},
		{"compact JSON List", `{"apiVersion":"v1","items":[`, string(compact), ",", `],"kind":"List"}`},
	} {
		b.Run(form.name, func(b *testing.B) {
			path, count := filepath.Join(b.TempDir(), "dump"), size/len(form.item+form.between)
			file, err := os.Create(path)
			tc.Must(b, err)
			w, before := bufio.NewWriter(file), form.head
			for i := range count {
				_, _ = w.WriteString(before + strings.ReplaceAll(form.item, "NUMBER", fmt.Sprintf("%06d", i)))
				before = form.between
			}
			_, _ = w.WriteString(form.tail)
			tc.Must(b, w.Flush())
			tc.Must(b, file.Close())

			var peak uint64
			for b.Loop() {
				peak = max(peak, peakDuring(func() {
					set, err := manifest.Load(b.Context(), manifest.Input{Paths: []string{path}})
					if err != nil || len(set.Objects) != count {
						b.Errorf("got %d of %d objects, and %v", len(set.Objects), count, err)
					}
				}))
			}
			b.ReportMetric(float64(peak)/1e6, "peak-MB")
			b.ReportMetric(float64(peak)/size, "peak/input")
			b.ReportMetric(float64(count), "objects")
		})
	}
}

// peakDuring samples all the memory that the Go runtime holds while work runs, garbage included.
func peakDuring(work func()) (peak uint64) {
	debug.FreeOSMemory()
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for tick := time.Tick(10 * time.Millisecond); ; {
		metrics.Read(samples)
		peak = max(peak, samples[0].Value.Uint64()-samples[1].Value.Uint64())
		select {
		case <-tick:
		case <-done:
			return peak
		}
	}
}
