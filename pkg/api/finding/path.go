package finding

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Path leads from the top of a resource to a field. A list index is an element of the form "[2]".
type Path []string

// Dotted makes a path from a name such as "spec.api.replicas", whose elements hold no dots themselves.
func Dotted(name string) Path { return strings.Split(name, ".") }

// Child returns the path of a field below p.
func (p Path) Child(names ...string) Path { return slices.Concat(p, names) }

// Index returns the path of an item of the list at p.
func (p Path) Index(i int) Path { return p.Child("[" + strconv.Itoa(i) + "]") }

// String writes the path as kubectl does. A name that could not be read on one line is quoted.
func (p Path) String() string {
	var b strings.Builder
	for i, name := range p {
		if name == "" || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }) {
			name = strconv.Quote(name)
		}
		if i > 0 && !strings.HasPrefix(name, "[") {
			b.WriteByte('.')
		}
		b.WriteString(name)
	}
	return b.String()
}

// PathSet is a set of paths.
type PathSet map[string]bool

// key is unlike String in that no two paths share it.
func (p Path) key() string { return fmt.Sprintf("%q", []string(p)) }

// Add adds a path.
func (s PathSet) Add(p Path) { s[p.key()] = true }

// Has reports whether the set has the path.
func (s PathSet) Has(p Path) bool { return s[p.key()] }

// HasPrefixOf reports whether the set has the path, or a path that leads to it.
func (s PathSet) HasPrefixOf(p Path) bool {
	for length := range len(p) + 1 {
		if s.Has(p[:length]) {
			return true
		}
	}
	return false
}
