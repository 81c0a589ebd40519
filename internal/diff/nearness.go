package diff

import (
	"slices"
	"strings"
)

// lineState says what a change of meaning did to a line.
type lineState uint8

const (
	lineUntouched lineState = iota
	lineReleased            // its image or version was set, which excuses no loss around it
	lineChanged
)

// lineStates has one more entry than there are lines, which stands for the end.
func (v *version) lineStates() []lineState {
	states := make([]lineState, len(v.lines)+1)
	mark := func(s span, state lineState) {
		for i := v.lineAt(s.start) - 1; i < v.lineAt(max(s.start, s.end-1)); i++ {
			states[i] = max(states[i], state)
		}
	}
	for _, cut := range v.cuts {
		text := trim(string(v.src[cut.start:cut.end]))
		// A short look back, since a whole file can be one line.
		key := v.src[max(v.yaml.LineStart(cut.start), cut.start-maxQuoted):cut.start]
		switch {
		case strings.Contains(text, "\n"):
			mark(cut, lineChanged)
		case strings.HasPrefix(text, "#"):
		case releasePath.Match(key):
			mark(cut, lineReleased)
		default:
			mark(cut, lineChanged)
		}
	}
	for _, d := range v.documents {
		if d.unmatched() {
			mark(d.region, lineChanged)
		}
	}
	// These were cut only to spare the format comparison.
	for _, d := range v.file.unchanged {
		if d.in != v {
			d = d.partner
		}
		clear(states[v.lineAt(d.region.start)-1 : v.lineAt(d.region.end-1)])
	}
	return states
}

// eachRewrite visits the stretches of lines that differ between a kept document and its new
// version. The rows would not do, since the document may be in another file now.
func (v *version) eachRewrite(visit func(now *version, gap rangePair)) {
	for _, d := range v.documents {
		if d.unmatched() {
			continue
		}
		now, region := d.partner.in, d.partner.region
		s := rangePair{v.lineAt(d.region.start) - 1, v.lineAt(d.region.end - 1), now.lineAt(region.start) - 1, now.lineAt(region.end - 1)}
		matches := align(mapped(v.lines[s.oldStart:s.oldEnd], trim), mapped(now.lines[s.newStart:s.newEnd], trim))
		fillGaps(nil, s, matches, func(out []pair, gap rangePair) []pair {
			visit(now, gap)
			return out
		})
	}
}

// measureDistances counts, for each old line, the untouched lines of YAML between it and the
// nearest change of meaning. addedAbove marks the lines above which something was added.
func (v *version) measureDistances(states []lineState, addedAbove []bool) []int {
	isUntouchedYAML := func(i int) bool {
		return i < len(v.lines) && states[i] != lineChanged && trim(v.lines[i]) != "" && trim(v.lines[i])[0] != '#'
	}
	distances, nowhere := make([]int, len(states)), len(states)+tidyingReach
	steps := nowhere
	for i := range distances {
		if addedAbove[i] || states[i] == lineChanged {
			steps = 0
		}
		if distances[i] = steps; isUntouchedYAML(i) {
			steps++
		}
	}
	steps = nowhere
	for i := range slices.Backward(distances) {
		if states[i] == lineChanged {
			steps = 0
		}
		if distances[i] = min(distances[i], steps); isUntouchedYAML(i) {
			steps++
		}
		if addedAbove[i] {
			steps = 0
		}
	}
	return distances
}

// countPlaces counts the separate stretches of lines that are at a change.
func countPlaces(distances []int) (places int) {
	for i, distance := range distances {
		if distance == 0 && (i == 0 || distances[i-1] > 0) {
			places++
		}
	}
	return places
}
