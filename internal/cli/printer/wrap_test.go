package printer_test

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"

	"github.com/upyet/upyet/internal/cli/printer"
)

const wideReport = `✓ Service shop/web     exists
✗ Deployment shop/web  somebody changed the image; use --force-conflicts ::error::x
  └ Pod web-7d9c       cannot pull registry.example.com/shop/web-server:1.2.3
      │ 漢字 漢字 漢字 panic: DATABASE_URL is not set, and ✗ has no default
next: kubectl --context production -n shop logs web-7d9c-x2k -c app
1 of 2 available, 1 failed (1 created, 1 changed), interrupted, after 11s
`

func TestWrapBreaksAtSpacesWithAHangingIndent(t *testing.T) {
	if diff := cmp.Diff(`✓ Service shop/web     exists
✗ Deployment shop/web  somebody changed the image;
                       use --force-conflicts
                       : :error::x
  └ Pod web-7d9c
      cannot pull
      registry.example.com/shop/web-server:1.2.3
      │ 漢字 漢字 漢字 panic: DATABASE_URL is not
      │ set, and ✗ has no default
next: kubectl --context production -n shop logs \
      web-7d9c-x2k -c app
1 of 2 available, 1 failed (1 created, 1 changed),
  interrupted, after 11s
`, printer.Wrap(wideReport, 53)); diff != "" {
		t.Error(diff)
	}
}

func TestWrapFitsAnyWidthAndKeepsEveryWord(t *testing.T) {
	words := func(s string) []string {
		return strings.Fields(strings.NewReplacer("│", "", `\`, "", ": :", "::").Replace(s))
	}
	for width := 1; width <= 100; width++ {
		got := printer.Wrap(wideReport, width)
		if diff := cmp.Diff(words(wideReport), words(got)); diff != "" {
			t.Errorf("width %d: %s", width, diff)
		}
		for line := range strings.Lines(got) {
			if ansi.StringWidth(line) > width && len(words(line)) > 1 {
				t.Errorf("width %d: %q is too wide", width, line)
			}
		}
	}
}
