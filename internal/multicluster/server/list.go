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

// list serves a list, or a get of one object by name.
func (s *Server) list(ctx context.Context, out *response, req *request) *apierrors.StatusError {
	snap, token, err := s.snapshotFor(ctx, req)
	if err != nil {
		return err
	}
	if token.offset == 0 {
		out.warn(snap.unreachable)
	}
	if req.name != "" {
		return get(out, req, snap)
	}
	meta, objects := metav1.ListMeta{ResourceVersion: snap.at.String()}, snap.objects[token.offset:]
	if remaining := int64(len(objects) - req.limit); req.limit > 0 && remaining > 0 {
		if token.id == "" {
			token.id = s.pages.add(req, snap)
		}
		token.offset += req.limit
		objects, meta.Continue, meta.RemainingItemCount = objects[:req.limit], token.String(), &remaining
	}
	send(out, http.StatusOK, req.format.list(objects, meta))
	return nil
}

// snapshotFor returns the snapshot that the request's continue token refers to, or else a new one.
func (s *Server) snapshotFor(ctx context.Context, req *request) (snapshot, continueToken, *apierrors.StatusError) {
	if req.token != "" {
		return s.pages.find(req)
	}
	views, err := s.store.open(ctx, req)
	if err != nil {
		return snapshot{}, continueToken{}, err
	}
	defer s.store.release(views)
	snap, err := s.store.snapshot(req, views)
	return snap, continueToken{}, err
}

func get(out *response, req *request, snap snapshot) *apierrors.StatusError {
	switch {
	case len(snap.objects) == 0 && len(snap.unreachable) > 0:
		return unavailable(snap.unreachable, "")
	case len(snap.objects) == 0:
		return apierrors.NewNotFound(req.groupResource(), req.name)
	case len(snap.objects) == 1:
		send(out, http.StatusOK, req.format.object(snap.objects[0]))
	case req.format != metadataFormat:
		send(out, http.StatusOK, req.format.list(snap.objects, metav1.ListMeta{ResourceVersion: snap.at.String()}))
	default:
		clusters := make([]string, len(snap.objects))
		for i, obj := range snap.objects {
			clusters[i] = obj.Annotations[fleet.ClusterAnnotation]
		}
		return statusError(http.StatusConflict, metav1.StatusReasonConflict, fmt.Sprintf(
			"%s %q is on %s; ask one member, or list with the field selector %s", req.groupResource(), req.name, strings.Join(clusters, ", "), nameField))
	}
	return nil
}
