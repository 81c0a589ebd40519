// Package api defines the JSON that /api/v1 serves and that the command line
// prints, and a client for it. A released field keeps its name and meaning.
package api

import (
	"time"

	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/store"
)

// Prefix is the path under which the API is served.
const Prefix = "/api/v1"

// WorkloadList is a repository's workloads, and what could not be read.
type WorkloadList struct {
	Workloads []Workload         `json:"workloads"`
	Problems  []manifest.Problem `json:"problems"`
	// Revision is the commit that was read. A folder on disk has none.
	Revision string `json:"revision,omitempty"`
}

// Workload is a resource with at least one image.
type Workload struct {
	ID         string      `json:"id"`
	Repository string      `json:"repository"`
	File       string      `json:"file"`
	Line       int         `json:"line"`
	Namespace  string      `json:"namespace"`
	Kind       string      `json:"kind"`
	Name       string      `json:"name"`
	Automated  bool        `json:"automated"`
	Locked     bool        `json:"locked"`
	LockedBy   string      `json:"locked_by,omitempty"`
	LockReason string      `json:"lock_reason,omitempty"`
	LockCaveat string      `json:"lock_caveat,omitempty"`
	Ignored    bool        `json:"ignored,omitempty"`
	Notes      []string    `json:"notes,omitempty"`
	Containers []Container `json:"containers"`
}

// Container is one image of a workload.
type Container struct {
	Name   string `json:"name"`
	Image  string `json:"image"`
	Line   int    `json:"line"`
	Init   bool   `json:"init,omitempty"`
	Filter string `json:"filter,omitempty"`
	Policy string `json:"policy,omitempty"`
	// File is set in an environment, where Line need not be in the workload's file.
	File string `json:"file,omitempty"`
}

// NewWorkloadList lists workloads and problems of the repository with the given name.
func NewWorkloadList(repository string, workloads []manifest.Workload, problems []manifest.Problem) WorkloadList {
	list := WorkloadList{Workloads: make([]Workload, len(workloads)), Problems: orEmpty(problems)}
	for i, w := range workloads {
		containers := make([]Container, len(w.Containers))
		for j, c := range w.Containers {
			containers[j] = Container{Name: c.Name, Image: c.Image, Line: c.Line, Init: c.Init, Filter: c.Filter, Policy: c.Policy}
		}
		list.Workloads[i] = Workload{
			ID: w.ID, Repository: repository, File: w.File, Line: w.Line,
			Namespace: w.Namespace, Kind: w.Kind, Name: w.Name,
			Automated: w.Automated, Locked: w.Locked, LockedBy: w.LockedBy, LockReason: w.LockReason,
			LockCaveat: w.LockCaveat, Ignored: w.Ignored, Notes: w.Notes, Containers: containers,
		}
	}
	return list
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
	Unchanged store.State = "unchanged"
	// DryRun and Written are the results of a command on local files.
	DryRun  store.State = "dry-run"
	Written store.State = "written"
)

// Change is a proposal and what became of it.
type Change struct {
	ID           string      `json:"id,omitempty"`
	State        store.State `json:"state"`
	Action       string      `json:"action,omitempty"`
	Summary      string      `json:"summary,omitempty"`
	Message      string      `json:"message,omitempty"`
	ProposedBy   string      `json:"proposed_by,omitempty"`
	Created      time.Time   `json:"created,omitzero"`
	Base         string      `json:"base,omitempty"`
	Note         string      `json:"note,omitempty"`
	SupersededBy string      `json:"superseded_by,omitempty"`
	Commit       string      `json:"commit,omitempty"`
	// Local is set when the commit goes to a checkout and is not pushed.
	Local      bool   `json:"local,omitempty"`
	Repository string `json:"repository,omitempty"`
	// PullRequest is the address of the one that it went through, and ThroughPull is set if it will need one.
	PullRequest string `json:"pull_request,omitempty"`
	ThroughPull bool   `json:"through_pull_request,omitempty"`
	change.Standing
	Preview change.Preview `json:"preview"`
	Patch   string         `json:"patch,omitempty"`
}

// CodeApprovalNeeded answers the confirmation of a change that now waits for a second person.
const CodeApprovalNeeded = "approval-needed"

// NewChange presents a stored change.
func NewChange(c change.Change, changes *change.Service) Change {
	result := Change{
		ID: c.ID, State: c.State, Action: c.Action, Summary: c.Summary, Message: c.Message,
		ProposedBy: c.ProposedBy, Created: c.CreatedAt.UTC(), Base: c.BaseCommit, Note: c.Note,
		Commit: c.CommitHash, Local: changes.CommitsLocally(), Repository: changes.Repository().Name,
		PullRequest: c.PullURL, ThroughPull: changes.OpensPullRequests(), Preview: c.Preview, Patch: string(c.Patch),
	}
	if c.SupersededBy != nil {
		result.SupersededBy = *c.SupersededBy
	}
	return result
}

// Event is an entry of the audit log.
type Event struct {
	ID           int64       `json:"id"`
	Time         time.Time   `json:"time"`
	Actor        string      `json:"actor"`
	Action       string      `json:"action"`
	Change       string      `json:"change"`
	State        store.State `json:"state"`
	Commit       string      `json:"commit"`
	Repository   string      `json:"repository"`
	Summary      string      `json:"summary"`
	Message      string      `json:"message"`
	Reason       string      `json:"reason"`
	Detail       string      `json:"detail"`
	Workloads    []string    `json:"workloads"`
	Files        []string    `json:"files"`
	Losses       int         `json:"losses"`
	LossAccepted bool        `json:"loss_accepted"`
	PreviousHash string      `json:"previous_hash"`
	Hash         string      `json:"hash"`
	// Preview is given for a single event only.
	Preview *change.Preview `json:"preview,omitempty"`
}

// NewEvent presents a stored event, without its preview.
func NewEvent(e store.Event) Event {
	return Event{
		ID: e.ID, Time: e.Time.UTC(), Actor: e.Actor, Action: e.Action, Change: e.ChangeID, State: e.State,
		Commit: e.CommitHash, Repository: e.Repository, Summary: e.Summary, Message: e.Message, Reason: e.Reason,
		Detail: e.Detail, Workloads: orEmpty(e.Workloads), Files: orEmpty(e.Files), Losses: e.Losses,
		LossAccepted: e.LossAccepted, PreviousHash: e.PreviousHash, Hash: e.Hash,
	}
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
	// Change is given when a confirmation ended in anything but a commit.
	Change *Change `json:"change,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// orEmpty makes a missing list read as [] and not null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
