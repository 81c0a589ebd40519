package manifest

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
	// AutomatedByMarker is set when only $imagepolicy markers make it Automated.
	AutomatedByMarker bool
	// Notes are sentences about anything surprising, such as two spellings of
	// an annotation that disagree.
	Notes []string
	// LockCaveat says, when another controller updates this workload, that a
	// lock binds Intact only and what to suspend. Otherwise it is empty.
	LockCaveat string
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
