package manifest

// Action is what an [Operation] does.
type Action string

// The actions. Their values are stored and must never change.
const (
	ActionAutomate       Action = "automate"
	ActionDeautomate     Action = "deautomate"
	ActionLock           Action = "lock"
	ActionUnlock         Action = "unlock"
	ActionSetImage       Action = "set-image"
	ActionSetPolicyImage Action = "set-policy-image"
	ActionAnnotate       Action = "annotate"
	ActionSetNamespace   Action = "set-namespace"
	// ActionPause and ActionResume switch all automation, in [SettingsFile].
	ActionPause  Action = "pause"
	ActionResume Action = "resume"
)

// Operation is one requested change. Its JSON form is stored in the database
// and accepted by the API, so fields may be added but never renamed.
type Operation struct {
	Action Action `json:"action,omitempty"`
	// Workload is an ID. For set-image, an empty one means everywhere that the
	// image's repository is used.
	Workload string `json:"workload,omitempty"`
	// File picks among resources that share an ID.
	File string `json:"file,omitempty"`

	// Container may be empty when the workload has exactly one.
	Container string `json:"container,omitempty"`
	Image     string `json:"image,omitempty"`
	// Policy is the "<namespace>:<name>" whose markers set-policy-image updates.
	Policy string `json:"policy,omitempty"`
	// Force changes the images of locked workloads too. The locks stay.
	Force bool `json:"force,omitempty"`

	// User and Message say who locks and why.
	User    string `json:"user,omitempty"`
	Message string `json:"message,omitempty"`

	// Key is the annotation to set to Value, or to Remove.
	Key    string `json:"key,omitempty"`
	Value  string `json:"value,omitempty"`
	Remove bool   `json:"remove,omitempty"`

	// Namespace is where objects move to, and From the namespace they leave.
	Namespace string `json:"namespace,omitempty"`
	From      string `json:"from,omitempty"`
	// Paths (files or folders) and Selection say which objects set-namespace
	// moves. With neither, it is all of them. They also narrow set-policy-image,
	// and set-image without a workload.
	Paths     []string `json:"paths,omitempty"`
	Selection []Target `json:"selection,omitempty"`
}

// Result is what a list of operations would do.
type Result struct {
	// Files holds the files that change, by path. Empty means nothing to do.
	Files []FileChange
	// Touched lists the resources that change, by the IDs that they end up with.
	Touched []Target
	// Moved lists the resources whose ID changes.
	Moved []Move
	// Removed lists the annotations whose removal was asked for.
	Removed  []Removal
	Cautions []Caution
	Skipped  []Skip
	// Summary is a commit subject, and Details the body lines of a bulk change.
	Summary string
	Details []string
}

// FileChange is both versions of a file. Before is nil for a file that is
// created, and After is nil for one that is deleted.
type FileChange struct {
	Path          string
	Before, After []byte
}

// Move is a resource that set-namespace gives a new ID.
type Move struct {
	File, From, To string
}

// Removal is an annotation that an operation removes on purpose. For a "file:"
// workload, File is [SettingsFile].
type Removal struct {
	File, Resource, Key string
}

// The kinds of [Caution].
const (
	CautionDowngrade  = "downgrade"  // the new tag is a lower version
	CautionFilter     = "filter"     // the new tag is outside the container's filter
	CautionForced     = "forced"     // a lock is overridden
	CautionLock       = "lock"       // the lock binds Intact only
	CautionOverridden = "overridden" // a kustomization sets another tag or digest
	CautionRepository = "repository" // the image's name changes, not only its tag
)

// Caution is something to know before a change is committed.
type Caution struct {
	Kind, File string
	Line       int
	Text       string
}

// Skip is a resource that a bulk operation left alone, and why.
type Skip struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Resource string `json:"resource"`
	Reason   string `json:"reason"`
}
