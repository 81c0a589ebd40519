package change

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/intact/intact/internal/drift"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/overlay"
)

// The actions that are not an operation's own.
const (
	ActionEditFile = "edit-file"
	ActionRevert   = "revert"
	// ActionRollback is a change of images with a lock, and ActionAutoRelease is automation's own.
	ActionRollback    = "rollback"
	ActionAutoRelease = "auto-release"
	ActionPromote     = "promote"
	ActionRepair      = "repair"
	ActionUpload      = "upload"
	ActionAdopt       = "adopt"
	ActionIgnoreDrift = "ignore-drift"
	// ActionOutside is no change's: it is the audit log's word for someone else's commit.
	ActionOutside = "outside"
	// ActionMixed is several operations of different kinds.
	ActionMixed = "mixed"
)

// The actions of audit events that are no change.
const (
	ActionLogin       = "login"
	ActionLogout      = "logout"
	ActionCreateToken = "create-token"
	ActionRevokeToken = "revoke-token"
	// ActionAccess is a request that a role did not allow.
	ActionAccess = "access"
	// ActionRewrite is a force-push, and ActionAcknowledge an admin's acceptance of it.
	ActionRewrite     = "rewrite"
	ActionAcknowledge = "acknowledge"
)

// Actions lists everything that an audit event's action can be.
func Actions() []string {
	return []string{
		string(manifest.ActionAutomate), string(manifest.ActionDeautomate),
		string(manifest.ActionLock), string(manifest.ActionUnlock),
		string(manifest.ActionSetImage), string(manifest.ActionSetPolicyImage),
		string(manifest.ActionAnnotate), string(manifest.ActionSetNamespace),
		string(manifest.ActionPause), string(manifest.ActionResume),
		ActionEditFile, ActionRevert, ActionRollback, ActionAutoRelease,
		ActionPromote, ActionRepair, ActionUpload, ActionAdopt, ActionIgnoreDrift, ActionOutside, ActionMixed,
		ActionLogin, ActionLogout, ActionCreateToken, ActionRevokeToken, ActionAccess, ActionRewrite, ActionAcknowledge,
	}
}

// MaxOperations is the most operations that one change may hold.
const MaxOperations = 10_000

// Request asks for one kind of change. Its JSON
// form is stored and is the body that the API accepts.
type Request struct {
	Operations []manifest.Operation `json:"operations,omitempty"`
	// Environment aims the operations at one environment, and Override lets them add to its overlay.
	Environment string             `json:"environment,omitempty"`
	Override    bool               `json:"override,omitempty"`
	Promote     *overlay.Promotion `json:"promote,omitempty"`
	Edit        *FileEdit          `json:"edit,omitempty"`
	// Revert is the ID of a committed change.
	Revert string  `json:"revert,omitempty"`
	Repair *Repair `json:"repair,omitempty"`
	Upload *Upload `json:"upload,omitempty"`
	// Adopt writes a live value into git, and Ignore a rule that hides a difference.
	Adopt  *drift.Adoption `json:"adopt,omitempty"`
	Ignore *drift.Rule     `json:"ignore,omitempty"`
	// Release is automation's alone: [Service.Propose] refuses it.
	Release *Release `json:"release,omitempty"`
	// Force lets a request without operations change images in spite of a lock or a freeze.
	Force bool `json:"force,omitempty"`
	// Message replaces the suggested commit message.
	Message string `json:"message,omitempty"`
}

// FileEdit is a whole file as a person typed it.
type FileEdit struct {
	Path    string `json:"path"`
	Content string `json:"content"`
	// Base is the commit that the text was read from. Later commits to the
	// file are merged with the edit, and never overwritten.
	Base string `json:"base"`
}

// ForEach returns operation once for each target.
func ForEach(operation manifest.Operation, targets []manifest.Target) []manifest.Operation {
	operations := make([]manifest.Operation, len(targets))
	for i, target := range targets {
		operations[i] = operation
		operations[i].Workload, operations[i].File = target.Workload, target.File
	}
	return operations
}

func (r Request) action() string {
	switch {
	case r.Edit != nil:
		return ActionEditFile
	case r.Revert != "":
		return ActionRevert
	case r.Promote != nil:
		return ActionPromote
	case r.Repair != nil:
		return ActionRepair
	case r.Upload != nil:
		return ActionUpload
	case r.Adopt != nil:
		return ActionAdopt
	case r.Ignore != nil:
		return ActionIgnoreDrift
	case r.Release != nil:
		return ActionAutoRelease
	case len(r.Operations) == 0:
		return ActionMixed
	case r.isOne(manifest.ActionSetImage, manifest.ActionLock):
		return ActionRollback
	case r.isOne(manifest.ActionAutomate, manifest.ActionAnnotate):
		return string(manifest.ActionAutomate)
	}
	action := string(r.Operations[0].Action)
	differs := func(op manifest.Operation) bool { return string(op.Action) != action }
	if slices.ContainsFunc(r.Operations, differs) || !slices.Contains(Actions(), action) {
		return ActionMixed
	}
	return action
}

// isOperations reports whether the editor makes every byte of the result, and no person or other tool.
func (r Request) isOperations() bool {
	return len(r.Operations) > 0 || r.Release != nil || r.Promote != nil
}

// wholeFiles lists the files whose text the request brings, with the commit that they were read from.
func (r Request) wholeFiles() (base string, files []string) {
	switch {
	case r.Edit != nil:
		return r.Edit.Base, []string{r.Edit.Path}
	case r.Upload != nil:
		for _, file := range r.Upload.Files {
			files = append(files, file.Path)
		}
		return r.Upload.Base, files
	}
	return "", nil
}

// forced reports whether locks and the calendar are to be overridden.
func (r Request) forced() bool {
	return r.Force || r.Promote != nil && r.Promote.Force || slices.ContainsFunc(r.Operations, func(op manifest.Operation) bool { return op.Force })
}

// isOne reports whether the operations are some of the first kind, then some of the second.
func (r Request) isOne(first, then manifest.Action) bool {
	kinds := slices.CompactFunc(slices.Clone(r.Operations), func(a, b manifest.Operation) bool { return a.Action == b.Action })
	return len(kinds) == 2 && kinds[0].Action == first && kinds[1].Action == then
}

// lockReason is why the request's first lock is taken.
func (r Request) lockReason() string {
	for _, op := range r.Operations {
		if op.Action == manifest.ActionLock {
			return op.Message
		}
	}
	return ""
}

func (r Request) withLockReason(reason string) Request {
	r.Operations = slices.Clone(r.Operations)
	for i, op := range r.Operations {
		if op.Action == manifest.ActionLock {
			r.Operations[i].Message = reason
		}
	}
	return r
}

// withRepair makes the request a repair that takes exactly these offers.
func (r Request) withRepair(restore []string) Request {
	if r.Repair != nil {
		r.Repair = &Repair{Commit: r.Repair.Commit, Restore: restore}
	}
	if r.Upload != nil {
		r.Upload = &Upload{Base: r.Upload.Base, Files: r.Upload.Files, Repair: true, Restore: restore}
	}
	return r
}

// pinned fills in what the request left open, so that it means the same at a
// later tip: who locks, and which file's workload is meant.
func (r Request) pinned(index *manifest.Index, actor Actor) Request {
	r.Operations = slices.Clone(r.Operations)
	// The index knows nothing of IDs after a move, and each miss searches it for near matches.
	// Nor does it know the IDs of an environment.
	lookUp := r.Environment == ""
	for i := range r.Operations {
		op := &r.Operations[i]
		if op.Action == manifest.ActionLock && op.User == "" {
			op.User = actor.Name
		}
		if lookUp && op.Workload != "" {
			workload, err := index.Find(op.Workload, op.File)
			if lookUp = err == nil; lookUp {
				// A file that was given may have a line, which tells twins in one file apart.
				op.Workload, op.File = workload.ID, cmp.Or(op.File, workload.File)
			}
		}
		lookUp = lookUp && op.Action != manifest.ActionSetNamespace
	}
	return r
}

var (
	errOneKind = invalid(`a change needs exactly one of "operations", "promote", "edit", "upload", "revert", "repair", "adopt" and "ignore"`)
	errNoBase  = invalid(`an edit needs "base", the full hash of the commit that the file was read from`)

	fullHash = regexp.MustCompile(`^[0-9a-f]{40}$`)
)

func (r Request) validate() error {
	kinds := 0
	for _, given := range []bool{
		len(r.Operations) > 0, r.Edit != nil, r.Revert != "", r.Release != nil,
		r.Repair != nil, r.Upload != nil, r.Adopt != nil, r.Ignore != nil, r.Promote != nil,
	} {
		if given {
			kinds++
		}
	}
	switch {
	case kinds != 1:
		return errOneKind
	case r.Environment != "" && len(r.Operations) == 0, r.Override && r.Environment == "":
		return invalid(`"environment" goes with "operations", and "override" with "environment"`)
	case r.Promote != nil && len(r.Promote.Workloads) > MaxOperations:
		return invalid(fmt.Sprintf("a promotion may name at most %d workloads", MaxOperations))
	case r.Edit != nil && !fullHash.MatchString(r.Edit.Base):
		return errNoBase
	case len(r.Operations) > MaxOperations:
		return invalid(fmt.Sprintf("a change may hold at most %d operations", MaxOperations))
	}
	if r.Upload != nil {
		return cmp.Or(r.Upload.validate(), checkMessage(r.Message))
	}
	return checkMessage(r.Message)
}

func invalid(message string) error {
	return &manifest.Error{Reason: manifest.ReasonInvalid, Message: message}
}

func refusal(file string, line int, message string) error {
	return &manifest.Error{Reason: manifest.ReasonRefused, File: file, Line: line, Message: message}
}
