package secret

import "github.com/agy-review/agy-review/internal/text"

// loginFlag matches what stands before the password in curl's "-u user:password".
var loginFlag = text.Pattern(`^(?:-u |-user[ =])["']?[\w.@${}-]{0,64}:`)

// loginPassword returns the password of a flag at s[i:] that takes a user's name too.
func loginPassword(s string, i int) []find {
	start := i + len(loginFlag().FindString(s[i:min(len(s), i+maxLink)]))
	if start == i || start == len(s) || i > 0 && alphanumeric(s[i-1]) {
		return nil
	}
	return name{word: "password"}.secretAt(s, start)
}
