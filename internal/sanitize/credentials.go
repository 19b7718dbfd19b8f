package sanitize

import (
	"regexp"
	"strings"
)

const mask = "***"

// shapes match the credentials that are known by their form. The two groups are kept.
var shapes = []*regexp.Regexp{
	// A URL's password may hold a slash, unless it could then be a port and a path.
	regexp.MustCompile(`(://[^/\s:"\[]*:)(?:[^/\s"]+|\d*[^\d/\s"@][^\s"@]*)(@)`),
	// A token in the place of a URL's user.
	regexp.MustCompile(`(://)[\w-]{20,}(@)`),
	// The DSN of Go's MySQL driver.
	regexp.MustCompile(`(\w:)/?[^\s"/][^\s"]*?(@(?:(?:tcp[46]?|unix)\(|/))`),
	regexp.MustCompile(`(?i)(\bbearer )[\w.~+/=-]{12,}()`),
	// A JWT.
	regexp.MustCompile(`()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*()`),
}

// Credentials masks the passwords, tokens and keys in a line of a program's output, in the forms in
// which they are most often logged by accident. It takes linear time.
func Credentials(line string) string {
	for _, shape := range shapes {
		line = shape.ReplaceAllString(line, "${1}"+mask+"${2}")
	}
	var out strings.Builder
	for {
		f, ok := nextField(line)
		if !ok {
			return out.String() + line
		}
		start, end := f.secret()
		out.WriteString(line[:len(line)-len(f.rest)+start])
		if end > start {
			out.WriteString(mask)
		}
		line = f.rest[end:]
	}
}
