package sanitize

import (
	"regexp"
	"strings"
)

const (
	secretName = `(?:pass(?:word|wd|phrase)|pwd|(?:_|--)pass|secret|token|authorization|(?:api|access|account|secret|private)[.-]?key|_key)`
	// quote is a quotation mark, which is escaped if it is inside another string.
	quote = `\\*["']`
)

var (
	// assignment matches a name and its separator, or a flag and the space or the comma of a list after it.
	assignment = regexp.MustCompile(`(?i)(;?[\w./-]*` + secretName + `)(?:` + quote + `)?\s*(=>|:=|[=:])\s*` +
		`|(?:^|[\s"'\[])(-[\w.-]*` + secretName + `|--pass)(?:` + quote + `,\s*|\s+)`)
	// openingQuote may follow the bracket of a list, or the b of Python's bytes.
	openingQuote = regexp.MustCompile(`^[\[b]?(\\*)(["'` + "`])")
	// bareEnd ends a value with no quotes. A delimiter may be part of a password, unless a field follows it.
	bareEnd = regexp.MustCompile(`[)\]}]*(?:\s|$|[&;,](?:[\w.-]+=|` + quote + `|\s|$)|` + quote + `(?:[\s,;)\]}]|$))`)
	// connectionValue is a value of an ADO.NET or ODBC connection string, which may hold spaces.
	connectionValue = regexp.MustCompile(`^[^;"]*`)
	scheme          = regexp.MustCompile(`(?i)^\[?(?:basic|bearer|token|negotiate|ntlm|apikey) +`)

	// noValue says that a credential is not set, which is often the very cause of a crash.
	noValue = regexp.MustCompile(`(?i)^(?:null|<?nil>?|none|undefined|true|false)$`)
	// statusWord says what is wrong with a credential.
	statusWord = regexp.MustCompile(`(?i)^(?:expired|invalid|missing|empty|unset|required|incorrect|wrong|bad|revoked|denied|forbidden|unauthorized|` +
		`error|failed|unable|cannot|could|must|is|was|not|no|yes|too|or|and|flag|option|string|eof|timeout|permission|authentication)[.,:;!]?$`)
	// sentence begins with an ordinary word or an HTTP status, and goes on with something other than a field.
	sentence = regexp.MustCompile(`^(?:[A-Z]?[a-z]{1,14}(?:,|\d{0,3}:)?|[45]\d\d) [^\s=]+(?:\s|$)`)
)

// A field is a name that suggests a credential, and the rest of the line from its value on.
type field struct {
	// name is in lower case. separator is empty for a flag.
	name, separator, rest string
}

func nextField(line string) (field, bool) {
	m := assignment.FindStringSubmatch(line)
	if m == nil {
		return field{}, false
	}
	_, rest, _ := strings.Cut(line, m[0])
	return field{name: strings.ToLower(m[1] + m[3]), separator: m[2], rest: rest}, true
}

// secret returns the part of f.rest that is to be masked, which may be empty. The search goes on from its end.
func (f field) secret() (start, end int) {
	if m := openingQuote.FindStringSubmatch(f.rest); m != nil {
		start = len(m[0])
		end = start + quotedLen(f.rest[start:], m[2][0], len(m[1]))
		return start + len(scheme.FindString(f.rest[start:end])), end
	}
	if strings.HasPrefix(f.rest, "{") {
		if f.separator == "=" {
			return 1, 1 + quotedLen(f.rest[1:], '}', 0) // ODBC quotes with braces.
		}
		return 0, 0 // An object has fields of its own.
	}

	isHeader := strings.HasSuffix(f.name, "authorization")
	if isHeader {
		start = len(scheme.FindString(f.rest))
	}
	if start == 0 && f.isHarmless() {
		return 0, 0
	}
	end = start + bareLen(f.rest[start:])
	switch {
	case start > 0:
		return start, end
	case isHeader && f.separator == ":":
		return 0, len(f.rest) // Other schemes have any number of parameters.
	case f.separator == "=" && strings.HasPrefix(f.name, ";"):
		return 0, max(end, len(connectionValue.FindString(f.rest)))
	}
	return 0, end
}

// isHarmless reports whether the word that follows the name, with no quotes, is something other than a credential.
func (f field) isHarmless() bool {
	const maxWord = 32 // A harmless value is searched again, so reading all of it would take quadratic time.
	word := f.rest[:bareLen(f.rest[:min(len(f.rest), maxWord)])]
	switch {
	case word == "", noValue.MatchString(word):
		return true
	case f.separator == "":
		return word[0] == '-' || statusWord.MatchString(word)
	case f.separator != ":":
		return strings.HasSuffix(f.name, "pwd") && word[0] == '/' // The shell's working directory.
	case strings.Contains(f.name, "/"), statusWord.MatchString(word): // The first is a path, an image or a host.
		return true
	case strings.Contains(f.name, "pass"), strings.Contains(f.name, "pwd"), strings.Contains(f.name, "_"):
		return false // A password may well be an ordinary word, and a variable's name is not prose.
	case strings.HasSuffix(f.name, "authorization") && word != strings.ToLower(word):
		return false // The name of a scheme.
	}
	return sentence.MatchString(f.rest)
}

func bareLen(s string) int { return bareEnd.FindStringIndex(s)[0] }

// quotedLen returns the length of a value whose opening quote was escaped with the given number of
// backslashes. A value that is not closed takes the rest of the line.
func quotedLen(s string, closing byte, escapes int) int {
	backslashes := 0
	for i := 0; i < len(s); i++ {
		switch {
		case s[i] == '\\':
			backslashes++
			continue
		case s[i] != closing, backslashes%(2*escapes+2) != escapes: // Each level of quoting doubles the backslashes.
		case i+1 < len(s) && s[i+1] == closing: // SQL and YAML escape a quote by doubling it.
			i++
		default:
			return i - escapes
		}
		backslashes = 0
	}
	return len(s)
}
