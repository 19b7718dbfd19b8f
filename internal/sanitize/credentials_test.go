package sanitize_test

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/upyet/upyet/internal/sanitize"
)

// In these lines, what is between « and » must be masked, and nothing else.
const logLines = `dial postgres://shop:«p@ss»@db:5432/shop failed
redis://:«hunter2»@cache:6379 amqp://u:«a/b+c»@mq/ postgres://u@srv:«p»@db
clone https://«ghp_0123456789abcdefghij»@git.example.com/a
clone https://x-access-token:«abc»@git.example.com/a
GET http://db:5432/a@b ssh://git@host:22/a {"url":"http://db:80","mail":"a@b"}
open shop:«p@s:s/»@tcp(db:3306)/shop and root:«x»@unix(/run/db)/a or u:«p»@/shop
mysql://shop:«p»@tcp(db)/shop
jdbc:postgresql://db/shop?user=a&password=«b»&ssl=true
Server=db;User Id=sa;Password=«a b»;Encrypt=true
Driver=x;Pwd={«a;b»};Uid=sa
AccountName=a;AccountKey=«YWJj==»;EndpointSuffix=b
DB_PASSWORD=«a&b;c,d"e» user=shop PWD=/app DB_PASS=«x»
level=error password="«a b»" secret='«it''s»' apiKey="«a\"b»" DB_TOKEN: «x»
{"token": "«a b,c»", "level": "error", "password":«1234»,"secret":{"api_key":"«x\\»"}}
"client_secret" : "«x»", {\"password\":\"«a \\\" b»\",\"user\":\"shop\"}
{'password': b'«a b»', :token => "«c»"} {User:shop Password:«abc»}
password="«cut off
run --password «hunter2» --db-password '«a b»' -token «abc» --api-key=«abc» --pass «x» --port 80
["--password", "«a b»", "--verbose"] [--token «abc»]
--password-file /etc/db --password --verbose; the --token flag is required
token: «abc123»
run --password --token «abc»; cannot get token: password: «abc»
token: «abcdef»
token: «abcdef» user=shop
X-Api-Key: «abc123» was refused
password: «swordfish» for user shop
Authorization: Bearer «abc» status=401
Proxy-Authorization: basic «dTpw»
{"Authorization":["Basic «dTpw»"]} map[Authorization:[Token «abc»] Accept:[*/*]]
Authorization: «Digest username="a", response="b"»
Authorization: «Splunk abc»
sent bearer «abcdef0123456789», got «eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIn0.c2ln»
panic: DATABASE_URL is not set
FATAL: password authentication failed for user "x"
Access denied for user 'a'@'b' (using password: YES)
secret "db" not found; password is not set
cannot get the secret: forbidden
token: expired
invalid password: too short
DB_PASSWORD: not set
password="" token=null {"secret": null} DB_PASSWORD=
failed to get token: Get "https://login": dial tcp: i/o timeout
refresh token: oauth2: cannot fetch token: 401 Unauthorized
open /var/run/secrets/token: read-only file system
failed authorization: user a may not read b
--- PASS: TestToken max_tokens=5`

func TestCredentialsAreMaskedAndProseIsKept(t *testing.T) {
	marked := regexp.MustCompile(`«[^»]*»?`)
	for line := range strings.SplitSeq(logLines, "\n") {
		in, want := strings.NewReplacer("«", "", "»", "").Replace(line), marked.ReplaceAllString(line, "***")
		if got := sanitize.Credentials(in); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		if again := sanitize.Credentials(want); again != want {
			t.Errorf("a second pass changed %s to %s", want, again)
		}
	}
}

func TestAQuotedPasswordIsMaskedWhateverItHolds(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"x", " ", `"`, `'`, `\`, ",", "}", "=", "token: "})
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace
	rapid.Check(t, func(t *rapid.T) {
		password := strings.Join(rapid.SliceOfN(pieces, 1, 8).Draw(t, "password"), "")
		in, want := `{"password":"x`+escape(password)+`","user":"a"}`, `{"password":"***","user":"a"}`
		for range rapid.IntRange(0, 2).Draw(t, "nesting") {
			in, want = escape(in), escape(want)
		}
		if got := sanitize.Credentials(in); got != want {
			t.Fatalf("%s became %s", in, got)
		}
	})
}
