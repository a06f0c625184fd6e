package outline

import "strings"

// A binding gives a name a value. Each field is a token; value is past last if there is none.
type binding struct {
	name, first, value, last int
}

// scriptValue adds a variable or property, as a function if its value is one, and
// reads the value.
func (f *file) scriptValue(b binding, in scope) {
	name := strings.Trim(f.text(b.name), `"'`)
	inside := in.body()
	switch {
	case b.value <= b.last && f.isFunctionValue(b.value, b.last):
		f.add(Function, in, b.name, b.first, b.last).Name = name
	case f.text(b.value) == "class" && b.value <= b.last:
		f.add(Type, in, b.name, b.first, b.last).Name = name
		inside.owner = name
	case !in.local:
		f.add(Value, in, b.name, b.first, b.last).Name = name
	}
	if f.text(b.value) == "{" && b.value < b.last {
		inside.owner = name
		inside.local = in.local
		f.scriptMembers(b.value, objectLiteral, inside)
		return
	}
	f.readScript(b.value, b.last+1, inside)
}

// isFunctionValue reports whether an expression is a function, or a call that only
// wraps one, as memo(() => ...) does.
func (f *file) isFunctionValue(i, last int) bool {
	if f.is(i, word) && f.text(i) != "async" && f.text(i) != "function" {
		if call := f.skipGenerics(i + 1); f.text(call) == "(" && f.close(call) == last {
			i = call + 1
		}
	}
	if f.text(i) == "async" {
		i++
	}
	i = f.skipGenerics(i)
	if f.text(i) == "(" && f.text(f.next(i)) == ":" {
		return f.find(f.next(i), last, "=>", ",") < last
	}
	return f.text(i) == "function" || f.text(f.next(i)) == "=>"
}

// A memberList is a sort of braces that hold members.
type memberList int

const (
	objectLiteral memberList = iota // a colon comes before a value
	typeBody                        // a colon comes before a type
)

// scriptMembers reads the members of an object, class, interface or enum.
func (f *file) scriptMembers(brace int, list memberList, in scope) {
	to := f.close(brace)
	for i := brace + 1; i < to && in.depth < maxDepth; i++ {
		if f.text(i) != "," && f.text(i) != ";" {
			i = max(i, f.scriptMember(i, to, list, in))
		}
	}
}

func (f *file) scriptMember(first, to int, list memberList, in scope) (last int) {
	name := f.attributeEnd(first)
	for f.isModifier(name) {
		name++
	}
	if name >= to {
		return to
	}
	named := f.is(name, word) || f.is(name, literal)
	rest := f.next(name)
	if f.text(rest) == "?" || f.text(rest) == "!" {
		rest++
	}
	if parameters := f.skipGenerics(rest); f.text(parameters) == "(" {
		return f.scriptMethod(first, name, parameters, to, in)
	}
	last = f.expressionEnd(name, to)
	b := binding{name: name, first: first, value: rest + 1, last: last}
	switch {
	case f.text(name) == "{": // a static block
		last = f.close(name)
		f.readScript(name+1, last, in.body())
	case !named:
		f.readScript(name, last+1, in.body())
	case list == typeBody:
		b.value = f.find(name, last+1, "=", "=") + 1
		f.scriptValue(b, in)
		f.typeMembers(rest, min(b.value-1, last), in.member(f.text(name)))
	case f.text(rest) == ":":
		f.scriptValue(b, in)
	}
	return last
}

func (f *file) scriptMethod(first, name, parameters, to int, in scope) (last int) {
	body, last := f.scriptBody(parameters, to)
	d := f.add(Function, in, name, first, last)
	d.Name = strings.Trim(f.src[f.tokens[name].start:f.tokens[f.close(name)].end], `"'`)
	d.Stub = body > last
	inside := in.body()
	if d.Name == "constructor" {
		inside.owner = in.owner
		f.parameterProperties(parameters, in)
	}
	f.readScript(body+1, last, inside)
	return last
}

// parameterProperties adds the parameters of a constructor that a modifier makes fields.
func (f *file) parameterProperties(parameters int, in scope) {
	for i := parameters + 1; i < f.close(parameters); i = f.next(i) {
		if f.isModifier(i) && f.is(i+1, word) && !f.isModifier(i+1) {
			last := f.expressionEnd(i+1, f.close(parameters))
			f.add(Value, in, i+1, i, last)
			i = last
		}
	}
}

// typeMembers reads the members of the object types between two tokens.
func (f *file) typeMembers(from, last int, in scope) {
	for i := from; i < last; i = f.step(i) {
		if f.text(i) == "{" {
			f.scriptMembers(i, typeBody, in)
		}
	}
}

// isModifier reports whether token i modifies a member, and is not its name.
func (f *file) isModifier(i int) bool {
	switch f.text(i) {
	case "*":
		return true
	case "static", "async", "get", "set", "public", "private", "protected", "readonly", "abstract", "override", "declare", "accessor":
		next := f.text(i + 1)
		return f.is(i+1, word) || f.is(i+1, literal) || next == "*" || next == "[" || next == "{"
	}
	return false
}
