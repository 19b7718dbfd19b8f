package diagnose

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/sanitize"
)

// maxLine is in bytes.
const maxLine = 500

// Judge is health.Judge with credentials masked in the messages about a container. Those may quote
// its termination message, or the output of its postStart hook.
func Judge(obj *unstructured.Unstructured, env health.Env) health.Verdict {
	v := health.Judge(obj, env)
	for i, cause := range v.Causes {
		if cause.Container == "" || !strings.Contains(cause.Message, ": ") {
			continue // It quotes nothing.
		}
		v.Causes[i].Message = sanitize.Credentials(cause.Message)
		if v.Message == cause.Message {
			v.Message = v.Causes[i].Message
		}
	}
	return v
}

// redact masks the credentials in a line from a program, and truncates it.
func redact(line string) string {
	// Enough is read for a credential that begins in the part that is shown.
	const maxRead = 8 * maxLine
	masked := sanitize.Credentials(line[:min(len(line), maxRead)])
	switch {
	case len(masked) > maxLine:
		masked = masked[:maxLine] + "…"
	case len(line) > maxRead:
		// The last word was cut, and may be a credential that is no longer recognized.
		masked = masked[:strings.LastIndexByte(masked, ' ')+1] + "…"
	}
	return strings.ToValidUTF8(masked, "\uFFFD")
}
