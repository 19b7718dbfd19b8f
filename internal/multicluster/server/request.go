package server

import (
	"fmt"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
)

// A request is a get, a list or a watch.
type request struct {
	path
	members []*member
	format  format

	labels labels.Selector
	fields fields.Selector

	partial bool
	// revision is zero unless a resource version other than 0 was given. allowStale is true if any was.
	revision   revision
	allowStale bool
	exact      bool
	limit      int
	token      string

	watch, bookmarks bool
	// initial starts a watch with the existing objects, and markInitial follows them with a bookmark.
	initial, markInitial bool
	timeout              time.Duration
}

func parseRequest(r *http.Request, p path, members []*member) (*request, *apierrors.StatusError) {
	query := r.URL.Query()
	f, ok := negotiate(strings.Join(r.Header.Values("Accept"), ","), metav1.IncludeObjectPolicy(query.Get("includeObject")))
	if !ok {
		return nil, statusError(http.StatusNotAcceptable, metav1.StatusReasonNotAcceptable,
			"upyet serve has only metadata, as JSON: ask for as=PartialObjectMetadata, as=PartialObjectMetadataList or as=Table, and get whole objects from the cluster itself")
	}
	req := &request{path: p, members: members, format: f}
	var opts metav1.ListOptions
	err := metav1.Convert_url_Values_To_v1_ListOptions(&query, &opts, nil)
	if err == nil {
		err = req.parseSelectors(opts)
	}
	if err == nil {
		err = req.parseListOptions(opts)
	}
	if value := query.Get("partial"); err == nil && value != "" {
		req.partial, err = strconv.ParseBool(value)
	}
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	return req, nil
}

func (r *request) parseSelectors(opts metav1.ListOptions) (err error) {
	r.labels, err = labels.Parse(opts.LabelSelector)
	if err != nil {
		return fmt.Errorf("labelSelector: %w", err)
	}
	r.fields, err = fields.ParseSelector(opts.FieldSelector)
	if err != nil {
		return fmt.Errorf("fieldSelector: %w", err)
	}
	for _, term := range r.fields.Requirements() {
		if term.Field != nameField && term.Field != namespaceField {
			return fmt.Errorf("fieldSelector: upyet serve has only %s and %s, not %q", nameField, namespaceField, term.Field)
		}
	}
	return nil
}

func (r *request) parseListOptions(opts metav1.ListOptions) error {
	r.allowStale = opts.ResourceVersion != ""
	if r.allowStale {
		n, err := strconv.ParseUint(opts.ResourceVersion, 10, 64)
		if err != nil {
			return fmt.Errorf("resourceVersion: %q is not one that this server gives out", opts.ResourceVersion)
		}
		r.revision = revision(n)
	}
	r.watch, r.bookmarks, r.limit, r.token = opts.Watch, opts.AllowWatchBookmarks, int(max(opts.Limit, 0)), opts.Continue
	r.exact = r.revision != 0 && (opts.ResourceVersionMatch == metav1.ResourceVersionMatchExact || opts.ResourceVersionMatch == "" && r.limit > 0)
	r.initial = r.revision == 0
	if opts.SendInitialEvents != nil {
		r.initial, r.markInitial = *opts.SendInitialEvents, *opts.SendInitialEvents
	}
	if seconds := opts.TimeoutSeconds; seconds != nil {
		r.timeout = time.Duration(min(*seconds, 1<<31)) * time.Second
	}
	return nil
}

const (
	nameField      = "metadata.name"
	namespaceField = "metadata.namespace"
)

// selects reports whether the object matches the request. A nil object never does.
func (r *request) selects(obj *metav1.PartialObjectMetadata) bool {
	return obj != nil && (r.namespace == "" || obj.Namespace == r.namespace) && (r.name == "" || obj.Name == r.name) &&
		r.labels.Matches(labels.Set(obj.Labels)) &&
		(r.fields.Empty() || r.fields.Matches(fields.Set{nameField: obj.Name, namespaceField: obj.Namespace}))
}

// negotiate returns the first format in an Accept header that can be served.
func negotiate(accept string, include metav1.IncludeObjectPolicy) (format, bool) {
	for option := range strings.SplitSeq(accept, ",") {
		mediaType, params, err := mime.ParseMediaType(option)
		if err != nil || mediaType != jsonType || params["g"] != metav1.GroupName || params["v"] != "v1" {
			continue
		}
		switch params["as"] {
		case "PartialObjectMetadata", "PartialObjectMetadataList":
			return metadataFormat, true
		case "Table":
			if include == metav1.IncludeNone {
				return bareTableFormat, true
			}
			return tableFormat, include != metav1.IncludeObject
		}
	}
	return 0, false
}
