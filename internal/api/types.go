// Package api defines the JSON that /api/v1 serves and that the command line
// prints, and a client for it. A released field keeps its name and meaning.
package api

import (
	"slices"
	"time"

	"github.com/intact/intact/internal/guard"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/plan"
	"github.com/intact/intact/internal/snapshot"
)

// Prefix is the path under which the API is served.
const Prefix = "/api/v1"

// WorkloadList is a repository's workloads, and what could not be read.
type WorkloadList struct {
	Workloads []model.Workload `json:"workloads"`
	Problems  []model.Problem  `json:"problems"`
	// Unknown has, for an environment, the roots that were not rendered, and Notes what was assumed.
	Unknown []snapshot.Unknown `json:"unknown,omitempty"`
	Notes   []string           `json:"notes,omitempty"`
	// Revision is the commit that was read. A folder on disk has none.
	Revision string `json:"revision,omitempty"`
}

// NewWorkloadList lists workloads and problems of the repository with the given name.
func NewWorkloadList(repository string, workloads []model.Workload, problems []model.Problem) WorkloadList {
	list := WorkloadList{Workloads: OrEmpty(slices.Clone(workloads)), Problems: OrEmpty(problems)}
	for i := range list.Workloads {
		list.Workloads[i].Repository, list.Workloads[i].Containers = repository, OrEmpty(list.Workloads[i].Containers)
	}
	return list
}

// NewError presents a refusal.
func NewError(r *model.Refusal) Error {
	return Error{Code: string(r.Reason), Message: r.Error(), File: r.File, Line: r.Line, Candidates: r.Candidates, Remedy: r.Remedy}
}

// File is a manifest as an edit starts from it.
type File struct {
	Path    string `json:"path"`
	Content string `json:"content"`
	Base    string `json:"base"`
	// Masked is set when the values of Secrets are hidden in Content.
	Masked bool `json:"masked"`
}

// The states of a result that is no stored change.
const (
	// Unchanged is the answer to a request that had nothing to do.
	Unchanged model.ChangeState = "unchanged"
	// DryRun and Written are the results of a command on local files.
	DryRun  model.ChangeState = "dry-run"
	Written model.ChangeState = "written"
)

// Change is a proposal and what became of it.
type Change struct {
	ID           string            `json:"id,omitempty"`
	State        model.ChangeState `json:"state"`
	Action       string            `json:"action,omitempty"`
	Summary      string            `json:"summary,omitempty"`
	Message      string            `json:"message,omitempty"`
	ProposedBy   string            `json:"proposed_by,omitempty"`
	Created      time.Time         `json:"created,omitzero"`
	Base         string            `json:"base,omitempty"`
	Note         string            `json:"note,omitempty"`
	SupersededBy string            `json:"superseded_by,omitempty"`
	Commit       string            `json:"commit,omitempty"`
	// Local is set when the commit goes to a checkout and is not pushed.
	Local      bool   `json:"local,omitempty"`
	Repository string `json:"repository,omitempty"`
	// PullRequest is the address of the one that it went through, and ThroughPull is set if it will need one.
	PullRequest string `json:"pull_request,omitempty"`
	ThroughPull bool   `json:"through_pull_request,omitempty"`
	ReviewStatus
	Preview plan.Preview `json:"preview"`
	Patch   string       `json:"patch,omitempty"`
}

// CodeApprovalNeeded answers the confirmation of a change that now waits for a second person.
const CodeApprovalNeeded = "approval-needed"

// Event is an entry of the audit log.
type Event struct {
	ID           int64             `json:"id"`
	Time         time.Time         `json:"time"`
	Actor        string            `json:"actor"`
	Action       string            `json:"action"`
	Change       string            `json:"change"`
	State        model.ChangeState `json:"state"`
	Commit       string            `json:"commit"`
	Repository   string            `json:"repository"`
	Summary      string            `json:"summary"`
	Message      string            `json:"message"`
	Reason       string            `json:"reason"`
	Detail       string            `json:"detail"`
	Workloads    []string          `json:"workloads"`
	Files        []string          `json:"files"`
	Losses       int               `json:"losses"`
	LossAccepted bool              `json:"loss_accepted"`
	PreviousHash string            `json:"previous_hash"`
	Hash         string            `json:"hash"`
	// CommitTime is when an outside commit was made. Time is when Intact saw it.
	CommitTime time.Time `json:"commit_time,omitzero"`
	// RedactedBy is the event that records this one's redaction.
	RedactedBy int64 `json:"redacted_by,omitempty"`
	// Preview is given for a single event only.
	Preview *plan.Preview `json:"preview,omitempty"`
}

// EventPage is a run of events, oldest first.
type EventPage struct {
	Events []Event `json:"events"`
	// Next, if present, is the "after" that gets the following page.
	Next int64 `json:"next,omitempty"`
}

// SignIn trades the secret of a one-time link for a token.
type SignIn struct {
	Link string `json:"link"`
}

// Session is a bearer token for the API.
type Session struct {
	Token string `json:"token"`
}

// Error is the body of every answer that is not a success.
type Error struct {
	// Code is for programs, and Message for people.
	Code       string   `json:"code"`
	Message    string   `json:"error"`
	File       string   `json:"file,omitempty"`
	Line       int      `json:"line,omitempty"`
	Candidates []string `json:"candidates,omitempty"`
	// Remedy is what would get the request past a refusal.
	Remedy model.Remedy `json:"remedy,omitempty"`
	// Change is given when a confirmation ended in anything but a commit.
	Change *Change `json:"change,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// OrEmpty makes a missing list read as [] and not null.
func OrEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// ReviewStatus is what an open change needs, and what one person can do about it, as of the last fetch.
type ReviewStatus struct {
	Needs      []guard.Need `json:"needs,omitempty"`
	ApprovedBy []string     `json:"approved_by,omitempty"`
	// Forbidden says why the person may neither commit, approve nor discard it.
	Forbidden string `json:"forbidden,omitempty"`
	// MayApprove is set when their approval would meet a need, and Completes when it would meet all.
	MayApprove bool `json:"may_approve,omitempty"`
	Completes  bool `json:"-"`
}

// Confirmation is a person's go-ahead for a preview.
type Confirmation struct {
	// Message, if not empty, replaces the change's commit message.
	Message    string `json:"message,omitempty"`
	AcceptLoss bool   `json:"accept_loss,omitempty"`
}
