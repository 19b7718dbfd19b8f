package health

import (
	"slices"
	"strings"
	"unicode"
)

// A phrase is a condition's type, a reason, a phase or a field's name, as
// lower-case words. Whole words are matched, so NotReady is never Ready.
type phrase []string

// maxPhrase is where a state ends at the latest, and prose begins, which may mention any word.
const maxPhrase = 200

// split reads CamelCase, snake_case, SHOUTING and plain sentences.
func split(s string) phrase {
	if len(s) > maxPhrase {
		s, _, _ = strings.Cut(s[:maxPhrase], ":")
	}
	var p phrase
	runes, start := []rune(s), 0
	for i := 0; i <= len(runes); i++ {
		letter := i < len(runes) && unicode.IsLetter(runes[i])
		hump := letter && i > start && unicode.IsUpper(runes[i]) &&
			(unicode.IsLower(runes[i-1]) || i+1 < len(runes) && unicode.IsLower(runes[i+1]))
		if letter && !hump {
			continue
		}
		if i > start {
			p = p.add(strings.ToLower(string(runes[start:i])))
		}
		if start = i; !letter {
			start++
		}
	}
	return p
}

// add appends a word, and joins an idiom into one.
func (p phrase) add(word string) phrase {
	p = append(p, word)
	for n := min(len(p), 3); n > 1; n-- {
		switch joined := strings.Join(p[len(p)-n:], ""); joined {
		case "uptodate", "outofdate", "outofsync", "insync", "inprogress", "inuse", "timedout", "backoff", "crashloop",
			"rolledback", "rolledout", "shutdown", "readytouse", "atlatest", "onhold":
			return append(p[:len(p)-n], joined)
		}
	}
	return p
}

func (p phrase) first() string {
	if len(p) == 0 {
		return ""
	}
	return p[0]
}

// head is the word that the others qualify, as in DatabaseReady.
func (p phrase) head() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1]
}

func (p phrase) has(words ...string) bool {
	return slices.ContainsFunc(p, func(word string) bool { return slices.Contains(words, word) })
}

// says reports a word of one of the senses that no earlier word negates.
func (p phrase) says(senses ...sense) bool {
	for i, word := range p {
		if slices.Contains(senses, senseOf(word)) && !p.negated(i) {
			return true
		}
	}
	return false
}

// denies reports a negated word of one of the senses, as in NotYetReady or Unavailable.
func (p phrase) denies(senses ...sense) bool {
	for i, word := range p {
		if slices.Contains(senses, senseOf(word)) && p.negated(i) {
			return true
		}
		for _, prefix := range []string{"un", "in", "dis", "not", "non"} {
			if rest, ok := strings.CutPrefix(word, prefix); ok && senseOf(word) == plain && slices.Contains(senses, senseOf(rest)) {
				return true
			}
		}
	}
	return false
}

func (p phrase) negated(i int) bool {
	return p[max(i-3, 0):i].has("not", "no", "non", "none", "never", "without", "partially", "partly", "partial") &&
		// PartiallyFailed has failed, though PartiallyReady is not ready.
		(senseOf(p[i]) != broken || !strings.HasPrefix(p[i-1], "part"))
}

// past reports a name for something that is over, such as LastBackupSucceeded.
func (p phrase) past() bool {
	return p.has("last", "previous", "prev", "prior", "old", "history", "recent")
}

// otherTime reports the name of a field that is not about the present, such as lastPhase or desiredState.
func (p phrase) otherTime() bool {
	return p.past() || p.has("desired", "target", "requested", "expected", "initial", "next")
}

// troubled reports a bad word that is what the phrase says, and not just a noun, as in FailureDomainsReady.
func (p phrase) troubled() bool {
	wellEnded := senseOf(p.head()) == up && !p.negated(len(p)-1) || phrase{p.head()}.has("resolved", "configured", "validated", "free")
	return p.says(broken, ailing) && (!wellEnded || p.has("to", "failed", "invalid", "cannot"))
}

// ended reports an activity that is over, as in ScalingComplete.
func (p phrase) ended() bool {
	return senseOf(p.head()) == done && !p.negated(len(p)-1) && !p.has("for", "to", "until")
}

// offByDesign reports a reason why something is not meant to be true.
func (p phrase) offByDesign() bool {
	return p.has("disabled", "skipped", "unused", "unmanaged", "off") ||
		p.has("not", "no") && p.has("enabled", "configured", "required", "needed", "applicable", "requested", "specified", "defined", "used")
}
