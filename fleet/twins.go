package fleet

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
)

// Twins returns groups of names of members that are the same cluster, as identified by the UID of
// kube-system. It sends one request to each member. A member that fails it, or has not answered
// when ctx is done, is in no group.
func Twins(ctx context.Context, members []Member) [][]string {
	if len(members) < 2 {
		return nil
	}
	uids := make([]types.UID, len(members))
	Each(ctx, members, 0, func(i int, m Member) {
		conn, err := discovery.Connect(m.Config, m.Err)
		if err != nil {
			return
		}
		defer conn.Close()
		namespaces := kube.Collection{Resource: corev1.SchemeGroupVersion.WithResource("namespaces"), Kind: "Namespace", MetadataOnly: true}
		if obj, err := conn.Get(ctx, namespaces, metav1.NamespaceSystem); err == nil {
			uids[i] = obj.GetUID()
		}
	})
	var groups [][]string
	index := map[types.UID]int{}
	for i, uid := range uids {
		if j, ok := index[uid]; ok {
			groups[j] = append(groups[j], members[i].Name)
		} else if uid != "" {
			index[uid], groups = len(groups), append(groups, []string{members[i].Name})
		}
	}
	return slices.DeleteFunc(groups, func(names []string) bool { return len(names) < 2 })
}
