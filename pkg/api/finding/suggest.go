package finding

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Closest returns the candidate that word is most likely a misspelling of, if any candidate is similar enough.
func Closest(word string, candidates []string) (string, bool) {
	const longestName = 128
	if len(word) > longestName {
		return "", false
	}
	best, bestDistance := "", max(2, len(word)/3)+1
	word = strings.ToLower(word)
	for _, candidate := range candidates {
		// The distance is at least the difference in length.
		if gap := utf8.RuneCountInString(word) - utf8.RuneCountInString(candidate); max(gap, -gap) > bestDistance {
			continue
		}
		distance := levenshtein.ComputeDistance(word, strings.ToLower(candidate))
		if distance < len(word) && (distance < bestDistance || distance == bestDistance && candidate < best) {
			best, bestDistance = candidate, distance
		}
	}
	return best, best != ""
}

// ClosestSetting is stricter than Closest, for the names of options and policy rules. Two names that differ in a whole word, such as
// idle_timeout and pool_timeout, have different meanings. A name that only adds a word to another often means the same.
func ClosestSetting(name string, candidates []string) (string, bool) {
	meant, found := Closest(name, candidates)
	if !found {
		return "", false
	}
	mostSlips := min(2, 1+len(name)/12)
	given, wanted := strings.Split(strings.ToLower(name), "_"), strings.Split(meant, "_")
	includes := func(words, others []string) bool {
		return !slices.ContainsFunc(others, func(word string) bool { return !slices.Contains(words, word) })
	}
	return meant, levenshtein.ComputeDistance(strings.ToLower(name), meant) <= mostSlips || includes(given, wanted) || includes(wanted, given)
}
