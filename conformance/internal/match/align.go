package match

import (
	"slices"

	"github.com/pikit-dev/pikit/api"
)

// Row is one line of an expected trace beside an observed one. A side that lacks it is empty.
type Row struct {
	// Key is the expectation that it belongs to, such as order.
	Key  string `json:"key"`
	Want string `json:"want,omitzero"`
	Got  string `json:"got,omitzero"`
	Same bool   `json:"same,omitzero"`
}

// mostAligned bounds the items of a list that are lined up, which takes quadratic time.
const mostAligned = 300

// SideBySide lines up the parts of two traces that differ.
func SideBySide(want, got *api.Object) (rows []Row) {
	for _, part := range parts(want, got) {
		for _, pair := range part.pairs[:min(len(part.pairs), mostAligned)] {
			row := Row{Key: part.key, Same: pair.same}
			if pair.want != nil {
				row.Want = Show(pair.want)
			}
			if pair.got != nil {
				row.Got = Show(pair.got)
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// Differing returns the parts of got that do not fit want.
func Differing(want, got *api.Object) *api.Object {
	kept := &api.Object{}
	for _, part := range parts(want, got) {
		kept.Set(part.key, got.Get(part.key))
	}
	return kept
}

// part is one key of a trace that does not fit.
type part struct {
	key    string
	isList bool
	pairs  []pair
}

// pair is an expected item and the observed one that it stands beside. index counts the observed items.
type pair struct {
	want, got api.Value
	same      bool
	index     int
}

func parts(want, got *api.Object) (all []part) {
	var keys []string
	for _, trace := range []*api.Object{want, got} {
		for key := range trace.All() {
			if !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	for _, key := range keys {
		wanted, observed := want.Get(key), got.Get(key)
		if Fits(wanted, observed) {
			continue
		}
		items, isList := observed.([]api.Value)
		if unordered, ok := want.Object(key).Get(Unordered).([]api.Value); ok {
			wanted = reorder(unordered, items)
		}
		if patterns, ok := wanted.([]api.Value); ok && isList {
			all = append(all, part{key, true, align(patterns, items)})
		} else {
			all = append(all, part{key, false, []pair{{want: wanted, got: observed}}})
		}
	}
	return all
}

// align pairs the items of a longest common subsequence, so that one item too many is one difference.
// What lies between them is paired by its place.
func align(want, got []api.Value) (pairs []pair) {
	i, j := 0, 0
	pairUpTo := func(wantEnd, gotEnd int) {
		for i < wantEnd || j < gotEnd {
			next := pair{index: j}
			if i < wantEnd {
				next.want, i = want[i], i+1
			}
			if j < gotEnd {
				next.got, j = got[j], j+1
			}
			next.same = next.want != nil && next.got != nil && Fits(next.want, next.got)
			pairs = append(pairs, next)
		}
	}
	for _, at := range common(want[:min(len(want), mostAligned)], got[:min(len(got), mostAligned)]) {
		pairUpTo(at[0], at[1])
		pairUpTo(at[0]+1, at[1]+1)
	}
	pairUpTo(len(want), len(got))
	return pairs
}

// common returns the places in want and got of the most items that fit each other in order.
func common(want, got []api.Value) (places [][2]int) {
	longest := make([][]int, len(want)+1) // of what follows each pair of places
	for i := len(want); i >= 0; i-- {
		longest[i] = make([]int, len(got)+1)
		for j := len(got) - 1; j >= 0 && i < len(want); j-- {
			longest[i][j] = max(longest[i+1][j], longest[i][j+1])
			if Fits(want[i], got[j]) {
				longest[i][j] = longest[i+1][j+1] + 1
			}
		}
	}
	for i, j := 0, 0; i < len(want) && j < len(got); {
		switch {
		case Fits(want[i], got[j]):
			places, i, j = append(places, [2]int{i, j}), i+1, j+1
		case longest[i+1][j] >= longest[i][j+1]:
			i++
		default:
			j++
		}
	}
	return places
}
