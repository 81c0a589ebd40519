package guard

import (
	"bytes"
	"slices"

	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/snapshot"
)

// checkValuesFrom judges an image that changes inside a generated ConfigMap or Secret. No rendered workload
// has it, so the lock to ask is that of the changed object, or of any that names it, as a HelmRelease does.
func (l *lockCheck) checkValuesFrom(t *snapshot.Transition) {
	var names []string
	for _, o := range t.Before.Objects {
		if (o.Kind == "ConfigMap" || o.Kind == "Secret") && model.IndexOfFile(t.Objects, o.Key) >= 0 {
			names = append(names, o.Name)
		}
	}
	for _, o := range t.Before.Objects {
		if len(locksIn(o.Text)) == 0 || !slices.ContainsFunc(names, func(name string) bool { return bytes.Contains(o.Text, []byte("name: "+name+"\n")) }) {
			continue
		}
		for _, r := range manifest.Scan(o.Key, o.Text).Resources {
			if state := l.state(r); state.Locked() {
				lock := state.Lock(r.ID)
				lock.Environment = t.Name()
				l.meet(model.Target{}, model.Location{File: t.Unseen[0]}, lock.String()+", and takes its values from this file", unlock)
			}
		}
	}
}
