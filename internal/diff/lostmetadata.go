package diff

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

func (e *fileEdit) intendsMetadata(loss Loss) bool {
	switch {
	case e.removesOwnerOf(loss), !e.releases && e.renames(loss):
		return true
	case steersAutomation(loss.Key):
		return e.scope == scope{} && !e.losesPlainMetadata
	case e.overwritesMapOf(loss):
		return false
	default:
		return !e.releases && !e.onlySetsValues() || e.reworked
	}
}

// renames reports whether the value of a lost annotation or label is under a new key.
// A boolean would be so by chance, so there only the key's prefix may differ.
func (e *fileEdit) renames(loss Loss) bool {
	_, name, _ := strings.Cut(loss.Key, "/")
	return slices.ContainsFunc(e.changes, func(change Change) bool {
		return change.Kind == Added && isMetadata(change.Path) && loss.Text == loss.Key+": "+change.New &&
			(change.New != "true" && change.New != "false" || strings.HasSuffix(change.Path, "/"+name+`"]`))
	})
}

func (e *fileEdit) removesOwnerOf(loss Loss) bool {
	return slices.ContainsFunc(e.changes, func(change Change) bool {
		return change.Kind == Removed && change.Path != "" && !isMetadata(change.Path) && strings.HasPrefix(loss.Path, change.Path)
	})
}

// overwritesMapOf reports whether the map that had a lost entry was assigned anew: it has new keys, and no old one.
func (e *fileEdit) overwritesMapOf(loss Loss) bool {
	parent := strings.TrimSuffix(strings.TrimSuffix(loss.Path, `["`+loss.Key+`"]`), "."+loss.Key)
	return e.wiped[metadataEntry{loss.Line, loss.Key}] && slices.ContainsFunc(e.changes, func(change Change) bool {
		return change.Kind == Added && change.Resource == loss.Resource && strings.HasPrefix(change.Path, parent)
	})
}

type metadataEntry struct {
	line int
	key  string
}

// describeMetadata looks at the annotations and labels among a file's losses.
func (e *fileEdit) describeMetadata(losses []Loss) {
	lost := map[metadataEntry]bool{}
	for _, loss := range losses {
		if loss.Kind == LossAnnotation || loss.Kind == LossLabel {
			lost[metadataEntry{loss.Line, loss.Key}] = true
			e.losesPlainMetadata = e.losesPlainMetadata || !steersAutomation(loss.Key)
		}
	}
	if len(lost) == 0 {
		return
	}
	e.wiped = map[metadataEntry]bool{}
	for _, d := range e.older.documents {
		walk(d.root, func(n *yaml.Node) {
			var entries []metadataEntry
			for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
				entry := metadataEntry{e.older.lineAt(e.older.yaml.Span(n.Content[i]).Start), n.Content[i].Value}
				if !lost[entry] {
					return
				}
				entries = append(entries, entry)
			}
			for _, entry := range entries {
				e.wiped[entry] = true
			}
		})
	}
}
