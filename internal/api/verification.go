package api

// MaxFindings is the most findings that a report lists.
const MaxFindings = 200

// FindingKind is a way in which the audit log and git can disagree.
type FindingKind string

// The kinds of finding. Only the last three can be acknowledged.
const (
	// FindingAlteredEvent is an event whose fields do not give its hash.
	FindingAlteredEvent FindingKind = "altered-event"
	// FindingMissingEvent is a gap in the IDs, or a committed change without its event.
	FindingMissingEvent FindingKind = "missing-event"
	// FindingBrokenLink is an event that does not follow from the hash of the one before.
	FindingBrokenLink FindingKind = "broken-link"
	// FindingUnfetched is a repository that could not be compared.
	FindingUnfetched FindingKind = "unfetched"
	// FindingMissingCommit is a committed event whose commit is not on the branch.
	FindingMissingCommit FindingKind = "missing-commit"
	// FindingUnrecordedCommit has Intact's trailer and no event.
	FindingUnrecordedCommit FindingKind = "unrecorded-commit"
	// FindingRewrite is a force-push. Its commit is the tip that was dropped.
	FindingRewrite FindingKind = "rewrite"
)

// Finding is one disagreement. Repository, Event and Commit are zero where it has none.
type Finding struct {
	// ID names a finding that can be acknowledged, and is the same in every report.
	ID              string      `json:"id,omitempty"`
	Kind            FindingKind `json:"kind"`
	Repository      string      `json:"repository,omitempty"`
	Event           int64       `json:"event,omitempty"`
	Commit          string      `json:"commit,omitempty"`
	Message         string      `json:"message"`
	Acknowledgeable bool        `json:"acknowledgeable"`
}

// AuditHead is the newest event. Kept elsewhere, it shows later that the log up to there was not replaced.
type AuditHead struct {
	ID   int64  `json:"id"`
	Hash string `json:"hash"`
}

// AuditReport is the outcome of a verification.
type AuditReport struct {
	// Events and Commits count what was read.
	Events  int       `json:"events"`
	Commits int       `json:"commits"`
	Head    AuditHead `json:"head"`
	// Findings is never nil. Omitted counts those past [MaxFindings].
	Findings []Finding `json:"findings"`
	Omitted  int       `json:"omitted"`
	// Acknowledged counts the findings that an admin has accepted, which are not listed.
	Acknowledged int `json:"acknowledged"`
	// Pending counts the commits whose change is still open. A later verification checks them.
	Pending int `json:"pending"`
}

// OK reports whether nothing was found.
func (r AuditReport) OK() bool { return len(r.Findings) == 0 }

// Add records a finding, or only counts it past the limit.
func (r *AuditReport) Add(finding Finding) {
	if len(r.Findings) < MaxFindings {
		r.Findings = append(r.Findings, finding)
	} else {
		r.Omitted++
	}
}
