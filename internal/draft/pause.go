package draft

import (
	"strings"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/settings"
	"github.com/intact/intact/internal/yamlsrc"
)

// pauseNote opens the comment in which a pause saves the line that it overwrote. The settings allow no further key.
const pauseNote = "# Intact: resume restores "

// pauseEdit is the pending change of automation.paused.
type pauseEdit struct {
	edits       []editor.Edit
	respellings []respelling
}

// SetPaused writes or removes automation.paused. A fault elsewhere in the section does not block it.
func (p *Draft) SetPaused(paused bool, o *Outcome) error {
	d := p.file(model.SettingsFile)
	if problem := d.scanned.Unreadable; problem != nil {
		return problem.Refusal()
	}
	d.pause = pauseEdit{}
	if now := d.scanned.Settings.Automation; paused && now.Paused || !paused && !now.HasPausedKey {
		return nil
	}
	file, err := p.parse(d)
	if err != nil {
		return err
	}
	if paused {
		d.pause = pause(file)
	} else {
		d.pause = resume(file)
	}
	o.file, p.outcomes = model.SettingsFile, append(p.outcomes, o)
	return nil
}

func pause(file *yamlsrc.File) pauseEdit {
	edit := pauseEdit{edits: []editor.Edit{editor.Set(settings.PausedPath, editor.Bool(true))}}
	path := settings.PausedPath
	old := nodeAt(file, 0, path)
	if old == nil {
		path = path[:1]
		if old = nodeAt(file, 0, path); !isVacant(old) || survivesPruning(file, old) {
			return edit
		}
	} else if _, commented := file.TrailingComment(old); commented || !spellingOf(file, old).flag().IsFalse() {
		return edit
	}
	key, _ := path[len(path)-1].Key()
	edit.respellings = []respelling{{path: settings.PausedPath, spelling: spelling{"true", "true"}, comment: " " + pauseNote + spellingOf(file, old).line(key)}}
	return edit
}

func resume(file *yamlsrc.File) pauseEdit {
	section, off := settings.PausedPath[:1], []editor.Edit{editor.Set(settings.PausedPath, editor.Bool(false))}
	remove := pauseEdit{edits: []editor.Edit{editor.Delete(settings.PausedPath).Prune()}}
	now := nodeAt(file, 0, settings.PausedPath)
	if now == nil {
		return remove
	}
	comment, commented := file.TrailingComment(now)
	switch key, was := readPauseNote(comment.Text); key {
	case "paused":
		return pauseEdit{off, []respelling{{path: settings.PausedPath, spelling: was, dropComment: true}}}
	case "automation":
		return pauseEdit{[]editor.Edit{editor.Delete(settings.PausedPath)}, []respelling{{path: section, spelling: was}}}
	}
	if commented {
		// The line stays for the sake of a person's comment.
		return pauseEdit{edits: off}
	}
	return remove
}

// readPauseNote returns the entry that a comment saves. There is none in a comment that says anything more.
func readPauseNote(comment string) (string, spelling) {
	note, isNote := strings.CutPrefix(strings.TrimSpace(comment), pauseNote)
	for key, was := range readSpellings(note) {
		if isNote && note == was.line(key) && (key == "paused" && was.flag().IsFalse() || key == "automation" && was.isVacant()) {
			return key, was
		}
	}
	return "", spelling{}
}

// IsPauseNote reports whether a comment is one that a pause wrote.
func IsPauseNote(comment string) bool {
	key, _ := readPauseNote(comment)
	return key != ""
}
