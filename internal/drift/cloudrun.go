package drift

import (
	"slices"
	"strings"

	"github.com/intact/intact/internal/sets"
)

// regionLabel is part of an object's identity on Cloud Run, where one project may have a name in several regions.
const regionLabel = "cloud.googleapis.com/location"

func (i identity) hasRegions() bool { return i.isKnative() || i.group == "run.googleapis.com" }

func (i identity) isCloudRun() bool { return i.region != "" || i.hasProjectNumber() }

// hasProjectNumber recognises what Cloud Run has for a namespace. A manifest may have the project's ID instead.
func (i identity) hasProjectNumber() bool {
	return i.hasRegions() && i.namespace != "" && strings.Trim(i.namespace, "0123456789") == ""
}

// location tells a Cloud Run object from others of its name. It is empty for any other.
func (i identity) location() string {
	switch {
	case !i.isCloudRun():
		return ""
	case i.namespace == "" || i.region == "":
		return i.region + i.namespace
	default:
		return i.region + " of project " + i.namespace
	}
}

// pairCloudRun gives each Cloud Run object the manifests that name its project and region most
// exactly. One that names neither stands for the object wherever it runs.
func pairCloudRun(all []*desired, live Live) map[identity][]*desired {
	claims := map[identity][]*desired{}
	for id := range live.objects {
		if !id.isCloudRun() {
			continue
		}
		best := 0
		for _, d := range all {
			otherProject := d.id.namespace != id.namespace && d.id.namespace != "" && id.namespace != "" && d.id.hasProjectNumber() == id.hasProjectNumber()
			otherRegion := d.region != id.region && d.region != "" && id.region != ""
			if d.id.group != id.group || d.id.kind != id.kind || d.id.name != id.name || otherProject || otherRegion {
				continue
			}
			exactness := 0
			if d.id.namespace == id.namespace {
				exactness += 2
			}
			if d.region == id.region {
				exactness++
			}
			if exactness > best {
				best, claims[id] = exactness, nil
			}
			if exactness == best {
				claims[id] = append(claims[id], d)
			}
		}
	}
	return claims
}

const unsureProject = "git names its project by ID, and the export by number, and there are several; write the number as metadata.namespace"

// isProjectUnsure reports whether a manifest was matched by a project's ID that may be another project's.
func isProjectUnsure(d *desired, id identity, claims map[identity][]*desired) bool {
	if !id.isCloudRun() || d.id.namespace == "" || d.id.namespace == id.namespace {
		return false
	}
	var numbers []string
	for other, candidates := range claims {
		if slices.Contains(candidates, d) {
			numbers = append(numbers, other.namespace)
		}
	}
	return len(sets.Distinct(numbers)) > 1 || slices.ContainsFunc(claims[id], func(other *desired) bool { return other.id.namespace != d.id.namespace })
}
