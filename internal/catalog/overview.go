package catalog

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/intact/intact/internal/model"
)

// Overview is what a list of workloads needs to know of them all. Callers must not change it.
type Overview struct {
	Namespaces, Kinds []string
	Automated, Locked int
	// Searchable has, in the order of the index's workloads, what a search looks at, in lower case.
	Searchable []string
}

// Overview is worked out once, so that a page of a large repository costs about as much as one of a small.
func (x *Index) Overview() *Overview { return x.overview() }

func overviewOf(workloads []model.Workload) func() *Overview {
	return sync.OnceValue(func() *Overview {
		o := &Overview{Searchable: make([]string, len(workloads))}
		namespaces, kinds := map[string]bool{}, map[string]bool{}
		var texts []string
		for i := range workloads {
			w := &workloads[i]
			namespaces[w.Namespace], kinds[w.Kind] = true, true
			if w.Automated {
				o.Automated++
			}
			if w.Locked {
				o.Locked++
			}
			texts = append(texts[:0], w.ID, w.File, w.LockedBy, w.LockReason)
			for _, container := range w.Containers {
				texts = append(texts, container.Name, container.Image)
			}
			for _, chart := range w.AllCharts() {
				texts = append(texts, chart.Name, chart.Version)
			}
			o.Searchable[i] = strings.ToLower(strings.Join(texts, " "))
		}
		delete(namespaces, "")
		o.Namespaces, o.Kinds = slices.Sorted(maps.Keys(namespaces)), slices.Sorted(maps.Keys(kinds))
		return o
	})
}
