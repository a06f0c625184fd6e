package secret

import "github.com/agy-review/agy-review/internal/text"

// loginStarts are how the matches of the patterns below can start.
var loginStarts = []string{"-u ", "-user", " -p", " -a", "auth", "Auth", "login", "Login"}

var (
	// afterUser matches up to a password that follows a user's name: curl -u me:PASSWORD,
	// or login("me", "PASSWORD").
	afterUser = text.Pattern(`^(?:(?:-u |-user[ =])["']?[\w.@${}-]{0,64}:|(?i:auth|login) ?(?:= ?)?\(["'][\w.@-]{1,64}["'], ?["'])`)
	// shortFlag matches up to the value of a flag that means a password only to a loginProgram.
	shortFlag    = text.Pattern(`^ -[pa] ?["']?`)
	loginProgram = text.Pattern(`\b(?:mysql|mariadb|mongo|sshpass|redis-cli|login\b)[^|;&]*$`)
)

// loginPassword returns a password that only its position, from s[i:], tells to be one.
func loginPassword(s string, i int) []find {
	link := s[i:min(len(s), i+maxLink)]
	before := afterUser().FindString(link)
	if flag := shortFlag().FindString(link); flag != "" && loginProgram().MatchString(s[lineStart(s, i, maxLink):i]) {
		before = flag
	}
	start := i + len(before)
	if start == i || start == len(s) || s[i] == '-' && i > 0 && alphanumeric(s[i-1]) {
		return nil
	}
	return name{word: "password"}.secretAt(s, start)
}
