package rollout

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Count is a number or a percentage of members. The zero value means all of them.
type Count struct {
	n       int
	percent bool
}

// ParseCount parses N or P%.
func ParseCount(s string) (Count, error) {
	digits, percent := strings.CutSuffix(strings.TrimSpace(s), "%")
	n, err := strconv.Atoi(digits)
	if err != nil || n < 1 || percent && n > 100 {
		return Count{}, fmt.Errorf("%q is not a count of clusters; write a whole number from 1, or a share from 1%% to 100%%", s)
	}
	return Count{n, percent}, nil
}

// Of returns the number of members out of total. It rounds a percentage up.
func (c Count) Of(total int) int {
	switch {
	case c.n == 0:
		return total
	case c.percent:
		return (c.n*total + 99) / 100
	}
	return c.n
}

// Waves holds the cumulative number of members that have been reached by the end of each wave.
type Waves []Count

// ParseWaves parses a comma-separated list of counts.
func ParseWaves(s string) (Waves, error) {
	var waves Waves
	last := map[bool]int{} // The latest percentage is under true, and the latest number under false.
	for field := range strings.SplitSeq(s, ",") {
		c, err := ParseCount(field)
		if err != nil {
			return nil, err
		}
		if c.n <= last[c.percent] || last[true] == 100 {
			return nil, errors.New("each count includes the waves before it, so they have to grow, as in 1,25%,100%")
		}
		last[c.percent], waves = c.n, append(waves, c)
	}
	return waves, nil
}

// ends returns the index after each wave's last member. No wave is empty, and the last one ends at total.
func (w Waves) ends(total int) (ends []int) {
	reached := 0
	for _, c := range append(w[:len(w):len(w)], Count{}) {
		if end := min(c.Of(total), total); end > reached {
			ends, reached = append(ends, end), end
		}
	}
	return ends
}
