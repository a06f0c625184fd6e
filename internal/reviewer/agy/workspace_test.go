package agy

import "testing"

func TestAHookIsQuotedOnWindowsOnlyIfItMustBe(t *testing.T) {
	for path, want := range map[string]string{
		`C:\tools\agy-review.exe`:         `C:\tools\agy-review.exe`,
		`C:\Program Files\agy-review.exe`: `"C:\Program Files\agy-review.exe"`,
	} {
		if got := hookProgram(path, "windows"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
