package route_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/route"
)

const (
	port80   = "{port: 80}"
	selector = "selector: {app: web}"
)

func TestServiceWithEndpoints(t *testing.T) {
	web, one := service("web", port80), tc.Endpoint("10.0.0.1")
	slice := docs(tc.Slice("web", port80, one))
	balancer := service("web", port80, "type: LoadBalancer")
	check(t, map[string]scenario{
		"one ready":    {web, slice, nil, available, route.HasEndpoints, contains("1 ready endpoint", "!warning")},
		"ready: false": {web, docs(tc.Slice("web", port80, tc.Endpoint("10.0.0.1", "ready: false"))), nil, notYet, route.NoReadyEndpoints, nil},
		"only draining": {web, docs(tc.Slice("web", port80, tc.Endpoint("10.0.0.1", "ready: false", "serving: true", "terminating: true"))), nil,
			notYet, route.Draining, contains("1 draining")},
		"a slice with no ports":      {web, docs(tc.Slice("web", "", one)), nil, notYet, route.NoReadyEndpoints, contains(`no EndpointSlice has a TCP port with the name ""`)},
		"a port with no number":      {web, docs(tc.Slice("web", `{name: ""}`, one)), nil, notYet, route.NoReadyEndpoints, contains("and a number")},
		"one endpoint in two slices": {web, docs(tc.Slice("web.1", port80, one), tc.Slice("web.2", port80, one)), nil, available, route.HasEndpoints, contains("1 ready endpoint")},
		"dual stack": {web, concat(slice, docs(tc.Slice("web.6", port80, tc.Endpoint("fd00::1")))), nil,
			available, route.HasEndpoints, contains("1 ready IPv4 endpoint and 1 ready IPv6 endpoint")},
		"dual stack with one family down": {service("web", port80, "ipFamilies: [IPv4, IPv6]"), slice, nil, available, route.HasEndpoints, contains("warning: Service web has no ready IPv6")},
		"a slice of an earlier Service": {meta(web, "uid: new"), docs(meta(slice[0], "ownerReferences: [{apiVersion: v1, kind: Service, name: web, uid: old, controller: true}]")), nil,
			notYet, route.NoEndpoints, nil},
		"no ports at all": {tc.Service("web", "clusterIP: None"), docs(tc.Slice("web", "", one)), nil, available, route.HasEndpoints, nil},
		"one port of two": {service("web", "{name: metrics, port: 9090, targetPort: metrics}, {name: http, port: 80}", selector),
			docs(tc.Slice("web", "{name: http, port: 80}", one), pod("a", readyStatus)), nil,
			available, route.HasEndpoints, contains("warning: requests to port 9090 (metrics) fail: no container has the target port metrics")},
		"an FQDN slice": {web, docs(strings.Replace(tc.Slice("web", port80, tc.Endpoint("db.example.com")), "IPv4", "FQDN", 1)), nil,
			untrackable, route.FQDNEndpoints, nil},
		"ExternalName":                    {tc.Service("web", "type: ExternalName", "externalName: a.example.com"), nil, fails("EndpointSlice", errForbidden), untrackable, health.ExternalName, nil},
		"a load balancer with no address": {balancer, slice, nil, notYet, health.NoAddress, nil},
		"and with no endpoint either":     {balancer, nil, nil, notYet, health.NoAddress, contains("no address yet; no ready endpoints")},
		"an address and no endpoint":      {with(balancer, "status: {loadBalancer: {ingress: [{ip: 10.1.1.1}]}}"), nil, nil, notYet, route.NoEndpoints, nil},
		"being deleted":                   {meta(web, `deletionTimestamp: "2026-01-01T00:00:00Z"`), slice, nil, health.Terminating, health.Deleting, nil},
		"slices cannot be read":           {web, slice, fails("EndpointSlice", errForbidden), unknown, route.Unreadable, contains("forbidden")},
		"a slice does not decode":         {web, docs(tc.Slice("web", "{port: [1]}", one)), nil, unknown, health.MalformedObject, contains("EndpointSlice web is not valid")},
		"itself does not decode":          {tc.Service("web", "ports: 80"), nil, nil, unknown, health.MalformedObject, nil},
		"another kind":                    {tc.ConfigMap("web"), nil, nil, unknown, health.MalformedObject, nil},
	})
}

func TestServiceWithNoReadyEndpoint(t *testing.T) {
	web, headless := service("web", port80, selector), tc.Service("web", "clusterIP: None", selector, "ports: [{port: 80}]")
	zero := tc.Deployment("web", "ready", "replicas: 0")
	oldRevision := meta(tc.Workload("ReplicaSet", "old", "replicas: 0", tc.Template("web", "ready")), "ownerReferences: [{kind: Deployment, name: d, controller: true}]")
	foreign := in("front", tc.HTTPRoute("r", "", "", tc.To("{name: web, namespace: shop, port: 80}")))
	check(t, map[string]scenario{
		"its pods crash": {web, docs(pod("a", crashedStatus), pod("b", crashedStatus), pod("1st", "status: {phase: Pending}")), nil,
			notYet, route.NoReadyEndpoints, contains("endpoints\n>Pod a: CrashLoopBackOff container app exited with code 1\n>Pod 1st: Starting", "!Pod b")},
		"a named target port is on no container": {service("web", "{port: 80, targetPort: http}", selector), docs(pod("a", readyStatus)), nil,
			notYet, route.TargetPortNotFound, contains("target port http/TCP", "are: web/TCP")},
		"scaled to zero":                    {web, docs(zero), nil, available, route.ScaledToZero, contains("Deployment web", "warning")},
		"scaled to zero, but in use":        {web, docs(zero, pod("a", crashedStatus)), nil, notYet, route.NoReadyEndpoints, nil},
		"one of two is at zero":             {web, docs(zero, tc.StatefulSet("web", "ready")), nil, notYet, route.NoReadyEndpoints, contains(">StatefulSet web")},
		"an old revision is at zero":        {web, docs(oldRevision), nil, notYet, route.SelectorMatchesNothing, nil},
		"another controller has taken over": {web, docs(zero, tc.Workload("ReplicaSet", "rollout", "replicas: 3", tc.Template("web", "ready"))), nil, notYet, route.NoReadyEndpoints, nil},
		"a new DaemonSet":                   {web, docs(tc.DaemonSet("web", "ready")), nil, notYet, route.NoReadyEndpoints, nil},
		"a DaemonSet on no node":            {web, docs(with(tc.DaemonSet("web", "ready"), "status: {observedGeneration: 1}")), nil, available, route.ScaledToZero, nil},
		"at zero, for all we know":          {web, docs(zero), fails("StatefulSet", errForbidden), notYet, route.NoReadyEndpoints, contains("warning: the workloads")},
		"pods cannot be read":               {web, docs(zero), fails("Pod", errForbidden), notYet, route.NoReadyEndpoints, contains("warning: the pods", "!matches no")},
		"a typo in a value": {service("front", port80, "selector: {app: wbe}"), docs(tc.Deployment("db", "ready"), tc.Deployment("web", "ready"), tc.Deployment("worker", "ready")), nil,
			notYet, route.SelectorMatchesNothing, contains("app=wbe", "nearest labels are app=web, on Deployment web", "--skip service/front")},
		"the wrong key": {service("front", port80, "selector: {name: web}"), docs(pod("a", readyStatus)), nil,
			notYet, route.SelectorMatchesNothing, contains("nearest labels are app=web, on Pod a")},
		"no selector and no slice": {service("web", port80), nil, nil, notYet, route.NoEndpoints, contains("kubernetes.io/service-name=web", "--skip service/web")},

		"headless and unused":             {headless, nil, fails("ReferenceGrant", route.ErrNotServed), untrackable, route.Unused, contains("warning: its selector")},
		"headless with no selector":       {tc.Service("web", "clusterIP: None"), nil, nil, untrackable, route.Unused, nil},
		"headless with a workload":        {headless, docs(tc.StatefulSet("web", "ready")), nil, notYet, route.NoReadyEndpoints, nil},
		"headless behind an Ingress":      {headless, docs(tc.Ingress("i", tc.Paths("a.example.com", "/ web 80"))), nil, notYet, route.SelectorMatchesNothing, nil},
		"headless behind a TCPRoute":      {headless, docs(tc.GatewayObject("TCPRoute", "r", "rules: ["+tc.To("{name: web, port: 80}")+"]")), nil, notYet, route.SelectorMatchesNothing, nil},
		"headless behind a foreign route": {headless, docs(foreign, tc.Grant("g", "HTTPRoute", "front", tc.AnyService)), nil, notYet, route.SelectorMatchesNothing, nil},
		"headless, and routes are unread": {headless, nil, fails("HTTPRoute", errForbidden), notYet, route.SelectorMatchesNothing, contains("warning: the routes")},
	})
}

func TestPodsAreUsedIfSlicesAreLeftOut(t *testing.T) {
	web, noSlices := service("web", port80, selector), fails("EndpointSlice", route.ErrLeftOut)
	check(t, map[string]scenario{
		"a ready pod":    {web, docs(pod("a", readyStatus)), noSlices, available, route.HasEndpoints, contains("1 ready pod")},
		"a crashing pod": {web, docs(pod("a", crashedStatus)), noSlices, notYet, route.NoReadyEndpoints, contains(">Pod a")},
		"no pod":         {web, nil, noSlices, notYet, route.SelectorMatchesNothing, nil},
		"pods are left out too": {web, nil, map[string]error{"EndpointSlice": route.ErrLeftOut, "Pod": route.ErrLeftOut},
			untrackable, route.NotFollowed, contains("warning: endpoints: not checked")},
	})
}

func TestPublishedEndpointsCountOnlyIfTheyServe(t *testing.T) {
	const publish = "publishNotReadyAddresses: true"
	web, headless := service("web", port80, selector, publish), tc.Service("web", "clusterIP: None", selector, publish)
	serving, notServing := tc.Endpoint("10.0.0.1", "ready: true", "serving: true"), tc.Endpoint("10.0.0.2", "ready: true", "serving: false")
	slice := func(endpoints ...string) []string { return docs(tc.Slice("web", port80, endpoints...)) }
	up, down, noSlices := pod("a", readyStatus), pod("b", strings.Replace(crashedStatus, "{", "{podIP: 10.0.0.2, ", 1)), fails("EndpointSlice", route.ErrLeftOut)
	ingress := scenario{tc.Ingress("i", tc.Paths("a.example.com", "/ web 80")), concat(docs(web, down), slice(notServing)), nil, notYet, route.NoReadyEndpoints, nil}
	ingress.object = with(ingress.object, "status: {loadBalancer: {ingress: [{ip: 10.1.1.1}]}}")
	check(t, map[string]scenario{
		"all serve":             {web, slice(serving), nil, available, route.HasEndpoints, contains("1 ready endpoint", "!warning")},
		"one of two serves":     {web, slice(serving, notServing), nil, available, route.HasEndpoints, contains("1 ready endpoint", "warning: Service web also publishes 1 endpoint")},
		"none serves":           {web, append(slice(notServing), down), nil, notYet, route.NoReadyEndpoints, contains("publishes 1 endpoint", ">Pod b")},
		"serving is not stated": {web, slice(tc.Endpoint("10.0.0.1")), nil, available, route.HasEndpoints, contains("warning: Service web sets publishNotReady")},
		"only draining": {web, slice(tc.Endpoint("10.0.0.1", "ready: true", "serving: true", "terminating: true")), nil,
			notYet, route.Draining, nil},
		"serving in one of two slices": {web, append(slice(notServing), tc.Slice("web.2", port80, tc.Endpoint("10.0.0.2", "serving: true"))), nil,
			available, route.HasEndpoints, contains("!warning")},
		"one family serves": {service("web", port80, selector, publish, "ipFamilies: [IPv4, IPv6]"), append(slice(serving), tc.Slice("web.6", port80, tc.Endpoint("fd00::1", "serving: false"))), nil,
			available, route.HasEndpoints, contains("has no ready IPv6")},
		"one port serves": {service("web", "{name: a, port: 81}, {name: b, port: 82}", selector, publish),
			docs(tc.Slice("web.a", "{name: a, port: 81}", notServing), tc.Slice("web.b", "{name: b, port: 82}", serving), up), nil,
			available, route.HasEndpoints, contains("warning: requests to port 81 (a) fail")},
		"peers that are starting": {headless, docs(tc.Slice("web", "", notServing), down), nil, notYet, route.NoReadyEndpoints, nil},
		"peers that are up":       {headless, docs(tc.Slice("web", "", serving)), nil, available, route.HasEndpoints, contains("!warning")},
		"behind an Ingress":       ingress,

		"by pods, all ready":  {web, docs(up), noSlices, available, route.HasEndpoints, contains("1 ready pod", "!warning")},
		"by pods, one of two": {web, docs(up, down), noSlices, available, route.HasEndpoints, contains("1 ready pod", "warning: Service web also publishes 1 endpoint")},
		"by pods, none ready": {web, docs(down), noSlices, notYet, route.NoReadyEndpoints, contains(">Pod b")},
	})
	if got := fmt.Sprint(ingress.judge(t).Rules[0].Backends[0].Addresses.Usable()); got != "[10.0.0.2:80]" {
		t.Errorf("a proxy would dial %s, and not what is published", got)
	}
}
