package audit

// MaxFindings is the most findings that a report lists.
const MaxFindings = 200

// Kind is a way in which the audit log and git can disagree.
type Kind string

// The kinds of finding. Only the last three can be acknowledged.
const (
	// AlteredEvent is an event whose fields do not give its hash.
	AlteredEvent Kind = "altered-event"
	// MissingEvent is a gap in the IDs, or a committed change without its event.
	MissingEvent Kind = "missing-event"
	// BrokenLink is an event that does not follow from the hash of the one before.
	BrokenLink Kind = "broken-link"
	// Unfetched is a repository that could not be compared.
	Unfetched Kind = "unfetched"
	// MissingCommit is a committed event whose commit is not on the branch.
	MissingCommit Kind = "missing-commit"
	// UnrecordedCommit has Intact's trailer and no event.
	UnrecordedCommit Kind = "unrecorded-commit"
	// Rewrite is a force-push. Its commit is the tip that was dropped.
	Rewrite Kind = "rewrite"
)

// Finding is one disagreement. Repository, Event and Commit are zero where it has none.
type Finding struct {
	Kind            Kind   `json:"kind"`
	Repository      string `json:"repository,omitempty"`
	Event           int64  `json:"event,omitempty"`
	Commit          string `json:"commit,omitempty"`
	Message         string `json:"message"`
	Acknowledgeable bool   `json:"acknowledgeable"`
}

// Head is the newest event. Kept elsewhere, it shows later that the log up to there was not replaced.
type Head struct {
	ID   int64  `json:"id"`
	Hash string `json:"hash"`
}

// Report is the outcome of a verification.
type Report struct {
	// Events and Commits count what was read.
	Events  int  `json:"events"`
	Commits int  `json:"commits"`
	Head    Head `json:"head"`
	// Findings is never nil. Omitted counts those past [MaxFindings].
	Findings []Finding `json:"findings"`
	Omitted  int       `json:"omitted"`
	// Acknowledged counts the findings that an admin has accepted, which are not listed.
	Acknowledged int `json:"acknowledged"`
	// Pending counts the commits whose change is still open. A later verification checks them.
	Pending int `json:"pending"`
}

// OK reports whether nothing was found.
func (r Report) OK() bool { return len(r.Findings) == 0 }

func (r *Report) add(finding Finding) {
	if len(r.Findings) < MaxFindings {
		r.Findings = append(r.Findings, finding)
	} else {
		r.Omitted++
	}
}
