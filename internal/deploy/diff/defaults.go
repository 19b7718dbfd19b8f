package diff

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// fixedDefaults has the values that the server gives a field of that name, in some kind of its own, if a manifest leaves it out.
var fixedDefaults = sync.OnceValue(func() map[string][]string {
	const table = `
		dnsPolicy=ClusterFirst restartPolicy=Always schedulerName=default-scheduler terminationGracePeriodSeconds=30
		terminationMessagePath=/dev/termination-log terminationMessagePolicy=File imagePullPolicy=IfNotPresent protocol=TCP
		enableServiceLinks=true preemptionPolicy=PreemptLowerPriority priority=0 defaultMode=420 expirationSeconds=3600 divisor=0 apiVersion=v1
		scheme=HTTP path=/ service= timeoutSeconds=1 timeoutSeconds=10 periodSeconds=10 successThreshold=1 failureThreshold=3
		type= type=RollingUpdate type=ClusterIP type=Opaque
		replicas=1 revisionHistoryLimit=10 progressDeadlineSeconds=600 maxSurge=25% maxSurge=0 maxUnavailable=25% maxUnavailable=1
		partition=0 podManagementPolicy=OrderedReady whenDeleted=Retain whenScaled=Retain kind=PersistentVolumeClaim volumeMode=Filesystem
		backoffLimit=6 completions=1 parallelism=1 completionMode=NonIndexed suspend=false manualSelector=false podReplacementPolicy=TerminatingOrFailed
		concurrencyPolicy=Allow failedJobsHistoryLimit=1 successfulJobsHistoryLimit=3 minReplicas=1 selectPolicy=Max
		ipFamilyPolicy=SingleStack internalTrafficPolicy=Cluster externalTrafficPolicy=Cluster sessionAffinity=None allocateLoadBalancerNodePorts=true
		failurePolicy=Fail matchPolicy=Equivalent reinvocationPolicy=Never scope=* port=443 strategy=None apiGroup=rbac.authorization.k8s.io apiGroup=
		reclaimPolicy=Delete volumeBindingMode=Immediate persistentVolumeReclaimPolicy=Retain`
	defaults := map[string][]string{}
	for entry := range strings.FieldsSeq(table) {
		name, value, _ := strings.Cut(entry, "=")
		defaults[name] = append(defaults[name], value)
	}
	return defaults
})

// isComputed reports whether the server works out or allocates a field of that name, if a manifest leaves it out.
func isComputed(name string) bool {
	switch strings.TrimPrefix(name, "batch.kubernetes.io/") {
	case "imagePullPolicy", "serviceAccount", "status", "finalizers", "policyTypes", "listKind", "singular", "podReplacementPolicy", "controller-uid", "job-name",
		"targetPort", "nodePort", "healthCheckNodePort", "clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy", "sessionAffinityConfig":
		return true
	}
	return false
}

// derivedDefault returns the default of a computed field that follows from the rest of its map, if it is one.
func derivedDefault(name string, fields map[string]any) (value any, ok bool) {
	switch name {
	case "targetPort":
		return fields["port"], true
	case "imagePullPolicy":
		image, _ := fields["image"].(string)
		reference, _, pinned := strings.Cut(image[strings.LastIndexByte(image, '/')+1:], "@")
		if _, tag, _ := strings.Cut(reference, ":"); tag == "latest" || tag == "" && !pinned {
			return "Always", true
		}
		return "IfNotPresent", true
	}
	return nil, false
}

// hasUserKeys reports whether the keys of a map of that name are the user's own, and so never defaults.
func hasUserKeys(name string) bool {
	return slices.Contains([]string{"data", "binaryData", "labels", "annotations", "matchLabels", "nodeSelector", "parameters", "volumeAttributes"}, name)
}

// A defaultSet says which fields to take for the server's.
type defaultSet int

const (
	noDefaults defaultSet = iota
	// fixedOnly are the fields that would have the same value if a manifest left them out.
	fixedOnly
	// fixedAndComputed also has those that could have come from the server.
	fixedAndComputed
)

// has reports whether the field of the map named parent holds nothing but defaults.
func (s defaultSet) has(parent, name string, value any) bool {
	switch fields, isMap := value.(map[string]any); {
	case s == noDefaults:
		return false
	case hasUserKeys(parent):
		return s == fixedAndComputed && (strings.HasSuffix(name, "controller-uid") || strings.HasSuffix(name, "job-name"))
	case s == fixedAndComputed && isComputed(name):
		return true
	case isMap:
		for inner, field := range fields {
			if !s.has(name, inner, field) {
				return false
			}
		}
		return true
	}
	return value == nil || slices.Contains(fixedDefaults()[name], fmt.Sprint(value))
}

// A defaultHider removes the defaults that one side of a comparison has, and the other lacks.
type defaultHider struct {
	// beside applies to a map that both sides have, and within to one that only this side has.
	beside, within defaultSet
	// onlyManifest removes all that the manifest lacks from a map that only this side has. It is for kinds whose defaults are not known.
	onlyManifest bool
}

// hide changes value, which is the field named parent. What the manifest has stays.
func (h defaultHider) hide(parent string, value, other, manifest any) {
	switch value := value.(type) {
	case map[string]any:
		otherFields, shared := other.(map[string]any)
		written, _ := manifest.(map[string]any)
		defaults := h.within
		if shared {
			defaults = h.beside
		}
		for name, field := range value {
			_, inOther := otherFields[name]
			_, inManifest := written[name]
			if !inOther && !inManifest && (defaults.has(parent, name, field) || h.onlyManifest && !shared) {
				delete(value, name)
			} else {
				h.hide(name, field, otherFields[name], written[name])
			}
		}
	case []any:
		inOther, inManifest := counterparts(other), counterparts(manifest)
		for i, item := range value {
			h.hide(parent, item, inOther(i, item), inManifest(i, item))
		}
	}
}

// counterparts returns a function that finds an item of another list in this one: by its name, or else by its place.
func counterparts(list any) func(index int, item any) any {
	items, _ := list.([]any)
	nameOf := func(item any) string {
		fields, _ := item.(map[string]any)
		name, _ := fields["name"].(string)
		return name
	}
	byName := map[string]any{}
	for _, item := range items {
		byName[nameOf(item)] = item
	}
	return func(index int, item any) any {
		switch name := nameOf(item); {
		case index < len(items) && nameOf(items[index]) == name:
			return items[index]
		case name != "":
			return byName[name]
		}
		return nil
	}
}
