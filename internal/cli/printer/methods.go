package printer

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/sanitize"
)

const conventions = `# In this order:
#   1. spec.suspend or spec.paused is Suspended
#   2. no status is NotYet, or Available if the kind has no status subresource
#   3. an observedGeneration that is behind is NotYet
#   4. of the signals in conditions, in phase, state, status and health fields and in replica counts,
#      paused outranks failed, failed outranks waiting, and waiting outranks positive
#   5. no signal is Untrackable
# To judge it another way, give it a rule with --rules.
`

// MethodTable lists how each kind is judged, one to a line.
func MethodTable(w io.Writer, methods []health.Method) error {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "KIND\tJUDGED BY\tDETAIL")
	for _, m := range methods {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\n", sanitize.Line(m.String()), decider(m), sanitize.Line(cmp.Or(m.Summary, m.Source)))
	}
	_, _ = fmt.Fprintln(table, "any other kind\tconventions\tits conditions, phase and replica counts")
	_ = table.Flush()
	_, err := io.WriteString(w, out.String())
	return err
}

// Methods describes each method in full. The output is YAML that --rules accepts, so that a rule
// can be copied and edited.
func Methods(w io.Writer, methods []health.Method) error {
	var out strings.Builder
	for _, m := range methods {
		switch m.DecidedBy {
		case health.Convention:
			fmt.Fprintf(&out, "# %s has no rule, and is judged by conventions: %s.\n%s", sanitize.Line(m.String()), m.Summary, conventions)
		case health.BuiltIn:
			fmt.Fprintf(&out, "# %s is judged by a built-in rule: %s.\n", sanitize.Line(m.String()), m.Summary)
		default:
			fmt.Fprintf(&out, "# %s is judged by a %s, from %s.\n", sanitize.Line(m.String()), decider(m), sanitize.Line(m.Source))
			writeRule(&out, m.Rule)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func writeRule(out *strings.Builder, r *health.Rule) {
	apiVersion := sanitize.Line(r.APIVersion)
	if strings.HasPrefix(apiVersion, "*") {
		apiVersion = strconv.Quote(apiVersion) // YAML would take it for an alias.
	}
	fmt.Fprintf(out, "- apiVersion: %s\n", apiVersion)
	if r.Kind != "" {
		fmt.Fprintf(out, "  kind: %s\n", sanitize.Line(r.Kind))
	}
	if r.Owned {
		out.WriteString("  owned: true\n")
	}
	for _, part := range []struct{ name, text string }{
		{"related", r.Related}, {"suspended", r.Suspended}, {"stale", r.Stale},
		{"failedWhileStale", r.FailedWhileStale}, {"inProgress", r.InProgress}, {"final", r.Final}, {"failed", r.Failed}, {"current", r.Current}, {"message", r.Message},
	} {
		if text := strings.TrimSpace(part.text); text != "" {
			style, lines := blockScalar(text)
			fmt.Fprintf(out, "  %s: %s\n", part.name, style)
			for _, line := range lines {
				out.WriteString("    " + sanitize.Line(line) + "\n")
			}
		}
	}
}

// blockScalar returns the style and the lines of a YAML block scalar that parses back to text.
func blockScalar(text string) (style string, lines []string) {
	const width = 110
	words := strings.Fields(text)
	if strings.Join(words, " ") != text {
		return "|-", strings.Split(text, "\n")
	}
	for _, word := range words {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(word) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return ">-", lines
}

func decider(m health.Method) string {
	switch m.DecidedBy {
	case health.UserRule:
		return "user rule"
	case health.ShippedRule:
		return "shipped rule"
	default:
		return "built-in rule"
	}
}
