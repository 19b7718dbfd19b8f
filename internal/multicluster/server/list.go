package server

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upyet/upyet/fleet"
)

// list also answers a request for one object by name.
func (s *Server) list(ctx context.Context, out *response, req *request) *apierrors.StatusError {
	snap, place, err := s.resume(ctx, req)
	if err != nil {
		return err
	}
	if place.offset == 0 {
		out.warn(snap.dark)
	}
	if req.name != "" {
		return get(out, req, snap)
	}
	meta, objects := metav1.ListMeta{ResourceVersion: snap.at.String()}, snap.objects[place.offset:]
	if remaining := int64(len(objects) - req.limit); req.limit > 0 && remaining > 0 {
		if place.id == "" {
			place.id = s.pages.keep(req, snap)
		}
		place.offset += req.limit
		objects, meta.Continue, meta.RemainingItemCount = objects[:req.limit], place.String(), &remaining
	}
	send(out, http.StatusOK, req.form.many(objects, meta))
	return nil
}

// resume gives the snapshot that a list has begun with, or a new one.
func (s *Server) resume(ctx context.Context, req *request) (snapshot, place, *apierrors.StatusError) {
	if req.token != "" {
		return s.pages.find(req)
	}
	views, err := s.store.open(ctx, req)
	if err != nil {
		return snapshot{}, place{}, err
	}
	defer s.store.release(views)
	snap, err := s.store.snapshot(req, views)
	return snap, place{}, err
}

func get(out *response, req *request, snap snapshot) *apierrors.StatusError {
	switch {
	case len(snap.objects) == 0 && len(snap.dark) > 0:
		return unavailable(snap.dark, "")
	case len(snap.objects) == 0:
		return apierrors.NewNotFound(req.groupResource(), req.name)
	case len(snap.objects) == 1:
		send(out, http.StatusOK, req.form.one(snap.objects[0]))
	case req.form != metadataForm:
		send(out, http.StatusOK, req.form.many(snap.objects, metav1.ListMeta{ResourceVersion: snap.at.String()}))
	default:
		clusters := make([]string, len(snap.objects))
		for i, obj := range snap.objects {
			clusters[i] = obj.Annotations[fleet.ClusterAnnotation]
		}
		return refusal(http.StatusConflict, metav1.StatusReasonConflict, fmt.Sprintf(
			"%s %q is on %s; ask one member, or list with the field selector %s", req.groupResource(), req.name, strings.Join(clusters, ", "), nameField))
	}
	return nil
}
