package guard

import (
	"fmt"
	"slices"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/model"
)

// checkSource judges a change to a source or a Chart.yaml by the locks of the releases that take their chart from it.
func (l *lockCheck) checkSource(change catalog.ImageChange) {
	if !change.ChangesOffer() {
		return
	}
	for _, source := range []*manifest.Resource{change.Before, change.After} {
		if source == nil || source.Offers == nil {
			continue
		}
		for _, release := range l.index.Charts().ReleasesOf(source) {
			if !l.state(release).Locked() {
				continue
			}
			if l.judged[release.Target()] = true; l.Request.Verbatim || !slices.Contains(l.Result.Unlocked, release.Target()) {
				message := fmt.Sprintf("%s, and takes its chart from %s", l.state(release).Lock(release.ID), source.ID)
				l.meet(release.Target(), model.Location{File: source.File, Line: source.Offers.Line}, message, unlock)
			}
		}
	}
}
