package draft

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/yamlsrc"
)

const annotationsKey = "annotations"

var indentedBlock = regexp.MustCompile(`:\s+[|>][+-]?\d`)

// Switch is a setting that is turned on by writing "true" and off by removing it. If turning it on
// overwrites something, that is saved in an annotation, so that turning it off gives the bytes back.
type Switch struct {
	Setting string
	// Details are the settings that come and go with it.
	Details []string
	// SavedAs is the key of that annotation. Its value is the overwritten lines.
	SavedAs string
	// SavesBareKey is set if an "annotations:" with no value is worth saving.
	SavesBareKey bool
}

// switchKeys lists the annotations of a switch that are present.
func (e *StateEdit) switchKeys(s Switch) (keys []string) {
	for _, setting := range append([]string{s.Setting}, s.Details...) {
		for _, a := range e.current.All(setting) {
			keys = append(keys, a.Key)
		}
	}
	return keys
}

// IsOn reports whether any spelling of a switch is true, with the pending changes.
func (e *StateEdit) IsOn(s Switch) bool {
	return slices.ContainsFunc(e.current.All(s.Setting), model.Annotation.IsTrue)
}

// TurnOn sets a switch that is off, and its details to the values in their order.
func (e *StateEdit) TurnOn(s Switch, values ...string) error {
	saved, err := e.overwritten(s)
	if err != nil {
		return err
	}
	e.Set(s.Setting, "true")
	for i, setting := range s.Details {
		if values[i] != "" {
			e.Set(setting, values[i])
			continue
		}
		// A leftover is emptied and not removed, so that it keeps its place and its comment.
		for _, a := range e.current.All(setting) {
			e.Put(a.Key, "")
		}
	}
	if saved != "" {
		e.Put(s.SavedAs, saved)
	} else {
		e.Remove(s.SavedAs) // whoever turned it off by hand left this
	}
	return nil
}

// TurnOff removes a switch's annotations, but for those that it saved, which it restores.
// A saved empty block cannot come back while the other switch is on, which then saves it in turn.
func (e *StateEdit) TurnOff(s, other Switch) {
	saved := readSpellings(e.current[s.SavedAs].Value)
	e.Remove(s.SavedAs)
	for _, key := range e.switchKeys(s) {
		was, restores := saved[key]
		if !restores || was.flag().IsTrue() && slices.Contains(model.Spellings(s.Setting), key) {
			e.Remove(key)
			continue
		}
		e.Put(key, was.value)
		e.current[key], e.spellings[key] = model.Annotation{Key: key, Value: was.value, Bare: was.flag().Bare}, was
	}
	if was, restores := saved[annotationsKey]; restores && was.isVacant() {
		e.vacant = &was
		if _, saves := e.current[other.SavedAs]; e.IsOn(other) && !saves {
			e.Put(other.SavedAs, was.line(annotationsKey))
		}
	}
}

// overwritten returns the lines that removing a switch's annotations again would not bring back.
func (e *StateEdit) overwritten(s Switch) (string, error) {
	keys := e.switchKeys(s)
	switch {
	case len(e.current) == 0 && e.vacant != nil:
		return e.vacant.line(annotationsKey), nil
	case len(keys) == 0 && len(e.current)+len(e.original) > 0, e.owner.isNew:
		return "", nil
	}
	if err := e.draft.load(e.owner); err != nil {
		return "", err
	}
	// Most objects have no annotations, and their file need not be parsed once more.
	if r := e.resource; !r.IsFile && len(keys) == 0 && !bytes.Contains(e.owner.src[r.Start:r.End], []byte(annotationsKey)) {
		return "", nil
	}
	file, err := e.draft.parse(e.owner)
	if err != nil {
		return "", err
	}
	block := nodeAt(file, e.document, e.path)
	var lines []string
	if isVacant(block) && len(e.current) == 0 && (s.SavesBareKey || !yamlsrc.IsEmpty(block)) && !survivesPruning(file, block) {
		lines = append(lines, spellingOf(file, block).line(annotationsKey))
	}
	for _, key := range keys {
		was, pending := e.spellings[key]
		if n := yamlsrc.Lookup(block, key); !pending && n != nil && e.current[key] == e.original[key] {
			was = spellingOf(file, n)
		} else if !pending {
			was.text = strconv.Quote(e.current[key].Value)
		}
		lines = append(lines, was.line(key))
	}
	saved := strings.Join(lines, "\n")
	// The number in "|2" counts from the key's own indentation.
	if indentedBlock.MatchString(saved) && block != nil && len(block.Content) > 0 {
		indent := strings.Repeat(" ", block.Content[0].Column-1)
		saved = indent + strings.Join(lines, "\n"+indent)
	}
	return saved, nil
}

// survivesPruning reports whether the editor gives a vacant value back by itself, once
// an entry has come and gone: a "{}" that opens its line's value, or a bare key with a comment.
func survivesPruning(file *yamlsrc.File, n *yaml.Node) bool {
	layout := file.Layout(n)
	opening := string(file.Source[file.LineStart(layout.Indicator):layout.Indicator])
	if !yamlsrc.IsEmpty(n) {
		return string(file.Source[layout.Start:layout.End]) == "{}" && !strings.ContainsAny(opening, "{,")
	}
	next := len(file.Source) - len(bytes.TrimLeft(file.Source[layout.End:], " \t\r\n"))
	indent := len(opening) - len(strings.TrimLeft(opening, " "))
	return bytes.HasPrefix(file.Source[next:], []byte("#")) && next-file.LineStart(next) > indent
}
