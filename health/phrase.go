package health

import (
	"slices"
	"strings"
	"unicode"
)

// A phrase is a condition's type, a reason, a phase or a field's name, as
// lower-case words. Whole words are matched, so NotReady is never Ready.
type phrase []string

// maxPhrase is the length above which text is taken for prose, which may mention any word, and is cut short.
const maxPhrase = 200

// splitWords splits CamelCase, snake_case, UPPER_CASE and plain sentences.
func splitWords(s string) phrase {
	if len(s) > maxPhrase {
		s, _, _ = strings.Cut(s[:maxPhrase], ":")
	}
	var p phrase
	runes, start := []rune(s), 0
	for i := 0; i <= len(runes); i++ {
		letter := i < len(runes) && unicode.IsLetter(runes[i])
		startsWord := letter && i > start && unicode.IsUpper(runes[i]) &&
			(unicode.IsLower(runes[i-1]) || i+1 < len(runes) && unicode.IsLower(runes[i+1]))
		if letter && !startsWord {
			continue
		}
		if i > start {
			p = p.add(strings.ToLower(string(runes[start:i])))
		}
		start = i
		if !letter {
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
		case "uptodate", "outofdate", "outofsync", "insync", "inprogress", "inuse", "inservice", "outofservice", "timedout", "backoff", "crashloop",
			"rolledback", "rolledout", "shutdown", "readytouse", "atlatest", "onhold", "poweroff", "poweredoff":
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

// last returns the last word, which the others qualify, as in DatabaseReady.
func (p phrase) last() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1]
}

func (p phrase) has(words ...string) bool {
	return slices.ContainsFunc(p, func(word string) bool { return slices.Contains(words, word) })
}

// only reports whether each word of the phrase is one of the words.
func (p phrase) only(words ...string) bool {
	return !slices.ContainsFunc(p, func(word string) bool { return !slices.Contains(words, word) })
}

// affirms reports whether the phrase has a word of one of the classes that no earlier word negates.
func (p phrase) affirms(classes ...wordClass) bool {
	for i, word := range p {
		if slices.Contains(classes, classOf(word)) && !p.negated(i) {
			return true
		}
	}
	return false
}

// negates reports whether the phrase has a negated word of one of the classes, as in NotYetReady or Unavailable.
func (p phrase) negates(classes ...wordClass) bool {
	for i, word := range p {
		if slices.Contains(classes, classOf(word)) && p.negated(i) {
			return true
		}
		for _, prefix := range []string{"un", "in", "dis", "not", "non"} {
			if rest, ok := strings.CutPrefix(word, prefix); ok && classOf(word) == wordOther && slices.Contains(classes, classOf(rest)) {
				return true
			}
		}
	}
	return false
}

func (p phrase) negated(i int) bool {
	return p[max(i-3, 0):i].has("not", "no", "non", "none", "never", "without", "partially", "partly", "partial") &&
		// PartiallyFailed has failed, though PartiallyReady is not ready.
		(classOf(p[i]) != wordFailed || !strings.HasPrefix(p[i-1], "part"))
}

// aboutPast reports whether the phrase names something in the past, such as LastBackupSucceeded.
func (p phrase) aboutPast() bool {
	return p.has("last", "previous", "prev", "prior", "old", "history", "recent")
}

// aboutOtherTime reports whether a field's name is not about the present, such as lastPhase or desiredState.
func (p phrase) aboutOtherTime() bool {
	return p.aboutPast() || p.has("desired", "target", "requested", "expected", "initial", "next")
}

// reportsFailure reports whether the phrase states a failure, and does not just use such a word as a
// noun, as FailureDomainsReady does.
func (p phrase) reportsFailure() bool {
	endsPositively := classOf(p.last()) == wordReady && !p.negated(len(p)-1) || phrase{p.last()}.has("resolved", "configured", "validated", "free")
	return p.affirms(wordFailed, wordDegraded) && (!endsPositively || p.has("to", "failed", "invalid", "cannot"))
}

// reportsCompletion reports whether the phrase says that an activity has finished, as in ScalingComplete.
func (p phrase) reportsCompletion() bool {
	return classOf(p.last()) == wordSucceeded && !p.negated(len(p)-1) && !p.has("for", "to", "until")
}

// reportsSuccess reports whether a reason or a message says that something works or is done, and nothing against that.
func (p phrase) reportsSuccess() bool {
	return (p.affirms(wordReady, wordSucceeded, wordApplied) || p.has("expected")) && !p.complains() && !p.affirms(wordInProgress, wordPaused)
}

// complains reports whether a reason or a message says that something is wrong or lacking.
func (p phrase) complains() bool {
	return p.reportsFailure() || p.affirms(wordMissing) || p.negates(wordReady, wordSucceeded, wordApplied, wordMilestone) ||
		p.has("couldn", "didn", "doesn", "isn", "aren", "won", "must", "but", "until", "waiting") || p.has("could", "can", "did", "does") && p.has("not", "t") ||
		p.has("enough") && p.has("no", "not")
}

// reportsDisabled reports whether a reason says that a condition is not meant to be true.
func (p phrase) reportsDisabled() bool {
	return p.has("disabled", "skipped", "unused", "unmanaged", "off") ||
		p.has("not", "no") && p.has("enabled", "configured", "required", "needed", "applicable", "requested", "specified", "defined", "used")
}
