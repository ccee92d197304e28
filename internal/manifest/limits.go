package manifest

import "fmt"

// The limits hold for each file. docs/manifest-files.md states them.
const (
	maxFileBytes = 8 << 20
	// maxSeparators bounds the number of values before a parser allocates anything for them.
	maxSeparators = 250_000
	maxDepth      = 100
	// What aliases may add to what is written.
	maxAliasValues = 100_000
	maxAliasBytes  = 8 << 20
)

const splitRemedy = "Split it into several files."

var (
	tooLarge = problem{fmt.Sprintf("the file is larger than %d MiB", maxFileBytes>>20), splitRemedy}
	tooDense = problem{fmt.Sprintf("the file has more than %d fields and items", maxSeparators), splitRemedy}
	tooDeep  = problem{
		fmt.Sprintf("the nesting is deeper than %d levels", maxDepth),
		"No resource needs that many; look for brackets that are never closed.",
	}
	tooManyAliases = problem{"the aliases expand to too much data", "Use fewer aliases inside anchors, or write the values out."}
)

// countSeparators counts the characters that can start a field or an item, wherever they stand.
func countSeparators(text []byte) int {
	count := 0
	for i, c := range text {
		switch c {
		case ':', ',', '[', '{', '?':
			count++
		case '-':
			// Only before a blank or a line break, of which some are not ASCII.
			if i+1 == len(text) || text[i+1] <= ' ' || text[i+1] > '~' {
				count++
			}
		}
	}
	return count
}

// extent measures a value with its aliases expanded.
type extent struct {
	values, bytes, depth int
}

func (e *extent) include(member extent) {
	e.values += member.values
	e.bytes += member.bytes
	e.depth = max(e.depth, member.depth+1)
}
