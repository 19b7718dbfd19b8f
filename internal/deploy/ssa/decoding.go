package ssa

import (
	"regexp"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/upyet/upyet/internal/kube"
)

// undeclared is how server-side apply refuses a field that the schema lacks, after the field's path.
const undeclared = ": field not declared in schema"

var (
	// patchedObject is the whole result of a patch that the server cannot decode.
	patchedObject = regexp.MustCompile(`^Invalid value: "(?:[^"\\]|\\.)*": `)
	unknownField  = regexp.MustCompile(`unknown field "((?:[^"\\]|\\.)*)"`)
)

// inApplyWords rewords the error of an update or a create that the server could not decode. That of an
// update quotes the whole object, with a Secret's data. Any other error, or nil, is returned as it is.
func inApplyWords(err error) error {
	status := kube.Status(err)
	message := status.Message
	switch {
	case status.Details != nil && len(status.Details.Causes) == 1 && status.Details.Causes[0].Field == "patch":
		message = patchedObject.ReplaceAllString(status.Details.Causes[0].Message, "")
	case !apierrors.IsBadRequest(err) || !strings.Contains(message, "strict decoding error: "):
		return err
	}
	if _, problems, found := strings.Cut(message, "strict decoding error: "); found {
		message = unknownField.ReplaceAllString(problems, ".$1"+undeclared)
	}
	return apierrors.NewBadRequest(message)
}
