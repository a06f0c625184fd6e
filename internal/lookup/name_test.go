package lookup

import "testing"

func TestTheNameInARequest(t *testing.T) {
	for want, requests := range map[name][]string{
		{bare: "f"}: {
			"f", "f()", "f # why", "f  // see g(x)", "f — to check its result", "f - why", "f (to see why)", "f to see why", "`f`", "f: the caller",
			"struct f", "type f struct {", "size_t f", "static char *f(int n)", "class f extends g", "class f:", "const f = 3", "fn f<T>(t: T)", "func f[T any](t T)",
		},
		{owner: "S", bare: "Get"}: {
			"S.Get", "S::Get", "S#Get", "S->Get()", "(*S).Get", "pkg.(*S).Get", "(s *S[T]) Get", "func (s *S[T]) Get", "func (s S[K, V]) Get(k K) V {", "S<List<T>>::Get",
		},
		{bare: "type"}:                   {"type"},
		{bare: "name="}:                  {"name="},
		{bare: "valid?"}:                 {"valid?"},
		{owner: "U", bare: "=="}:         {"U#=="},
		{owner: "F", bare: "operator[]"}: {"F::operator[]"},
		{owner: "F", bare: "operator<<"}: {"F::operator<<"},
	} {
		for _, request := range requests {
			if got := parseName(withoutRemark(request)); got != want {
				t.Errorf("%s: got %+v", request, got)
			}
		}
	}
}
