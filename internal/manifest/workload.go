package manifest

import "strconv"

// Workload is a document, or an item of a List, with at least one image.
type Workload struct {
	// ID is "<namespace>:<lowercase kind>/<name>", or "file:<path>" for a file
	// with no Kubernetes identity. Overlays repeat IDs; File tells them apart.
	ID string
	// Namespace is "default" when the manifest names none, and empty for a
	// "file:" workload, whose Kind is "Kustomization", "Helm values" or "File"
	// and whose Name is its path.
	Namespace, Kind, Name string
	File                  string
	Line, EndLine         int
	Containers            []Container
	Annotations           []Annotation

	Automated, Locked, Ignored bool
	LockedBy, LockReason       string
	// AutomatedByMarker is set when it is Automated by $imagepolicy markers, and
	// not by an annotation of Flux's.
	AutomatedByMarker bool
	// AutomatedByKeel is set when it is Automated by its Keel policy, and not by
	// an annotation of Flux's. Markers may do so as well.
	AutomatedByKeel bool
	// Marked is set when any container has a marker.
	Marked bool
	// Keel is nil without a Keel policy, or with the policy "never".
	Keel *Keel
	// MinimumAge is the value of [MinimumAgeKey], if there is one.
	MinimumAge string
	// Notes are sentences about anything surprising, such as two spellings of
	// an annotation that disagree.
	Notes []string
	// LockCaveat says, when another controller updates this workload, that a
	// lock binds Intact only and what to suspend. Otherwise it is empty.
	LockCaveat string

	// twin is set when its file has another workload with its ID.
	twin bool
}

// Target names this workload and no other. Its File has a line only where that is needed.
func (w Workload) Target() Target {
	if w.twin {
		return Target{Workload: w.ID, File: w.File + ":" + strconv.Itoa(w.Line)}
	}
	return Target{Workload: w.ID, File: w.File}
}

// Container is one image of a workload. Its name is unique in the workload.
type Container struct {
	Name string
	// Image has no name, as in ":1.4.0", where a file holds only a marked tag and
	// the tree does not define the marker's policy.
	Image string
	Line  int
	Init  bool
	// Policy is the "<namespace>:<name>" of the container's $imagepolicy marker.
	Policy string
	// Filter is the tag pattern in the "tag.<container>" annotation.
	Filter string
	Marks  Marks
	// Manual and FollowDigest are the switches of [ManualKey] and [FollowDigestKey].
	Manual, FollowDigest bool
	// Misconfigured says which of Intact's annotations for it has a bad value.
	Misconfigured string
	// ReadOnly says why its tag cannot be changed where it stands.
	ReadOnly string
}

// Marks says which parts of an image carry a marker of Policy, the one that
// picks its version. A marker on the whole image counts for all three.
type Marks struct {
	Policy            string
	Name, Tag, Digest bool
}

// Annotation is one entry of a workload's annotations. On a Secret, all values
// but those of Flux's settings read "(hidden)".
type Annotation struct {
	Key, Value string
	Line       int
}

// Problem is something in a file that Intact cannot read or that would not
// work as its author meant. Line is 0 when it concerns the whole file.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// Target names a resource in a file.
type Target struct {
	Workload string `json:"workload,omitempty"`
	File     string `json:"file,omitempty"`
}
