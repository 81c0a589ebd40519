package model

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/intact/intact/internal/phrase"
)

// Workload is an object with an image or a chart: as a file has it or, with an Environment, as it is rendered there.
// Its JSON form is the API's.
type Workload struct {
	// ID is "<namespace>:<lowercase kind>/<name>", or "file:<path>" for a file
	// with no Kubernetes identity. Overlays repeat IDs; File tells them apart.
	ID         string `json:"id"`
	Repository string `json:"repository,omitempty"`
	File       string `json:"file"`
	Line       int    `json:"line"`
	EndLine    int    `json:"-"`
	// Namespace is "default" when the manifest names none, and empty for a
	// "file:" workload, whose Kind is "Kustomization", "Helm values", "Helm chart" or "File"
	// and whose Name is its path.
	Namespace   string       `json:"namespace"`
	Kind        string       `json:"kind"`
	Name        string       `json:"name"`
	Annotations []Annotation `json:"-"`

	Automated  bool   `json:"automated"`
	Locked     bool   `json:"locked"`
	LockedBy   string `json:"locked_by,omitempty"`
	LockReason string `json:"lock_reason,omitempty"`
	// LockCaveat says, when another controller updates this workload, that a lock binds Intact only and what to suspend.
	LockCaveat string `json:"lock_caveat,omitempty"`
	Ignored    bool   `json:"ignored,omitempty"`
	// MinimumAge is the value of [MinimumAgeKey], if there is one.
	MinimumAge string `json:"minimum_age,omitempty"`
	// Notes are sentences about anything surprising, such as two spellings of an annotation that disagree.
	Notes      []string    `json:"notes,omitempty"`
	Containers []Container `json:"containers"`
	// Chart is set for a release. Where it has several, that is the first of Charts.
	Chart  *Chart  `json:"chart,omitempty"`
	Charts []Chart `json:"charts,omitempty"`

	// AutomatedByMarker and AutomatedByKeel say what automates it where no annotation of Flux's does.
	AutomatedByMarker bool `json:"-"`
	AutomatedByKeel   bool `json:"-"`
	// Marked is set when any container has a marker.
	Marked bool `json:"-"`
	// Keel is nil without a Keel policy, or with the policy "never".
	Keel *Keel `json:"-"`
	// Repeated is set when its file has another workload with its ID.
	Repeated bool `json:"-"`

	// The rest is set for a rendered workload. A zero location means that no line
	// sets the value, or that the line could not be traced.
	Environment string `json:"environment,omitempty"`
	Root        string `json:"root,omitempty"`
	// DeclaredIn is the file of the object that declares the root, if one does.
	DeclaredIn string `json:"declared_in,omitempty"`
	// Sources has the document that defines it, then the patches that are merged into it.
	Sources     []Source `json:"sources,omitzero"`
	NamespaceAt Location `json:"namespace_at,omitzero"`
	AutomatedAt Location `json:"automated_at,omitzero"`
	LockedAt    Location `json:"locked_at,omitzero"`
}

// Container is one image of a workload. Its name is unique in the workload.
type Container struct {
	Name string `json:"name"`
	// Image has no name, as in ":1.4.0", where a release leaves that to its chart, or a file
	// has only a marked tag and the tree does not define the marker's policy.
	Image string `json:"image"`
	// File is set in an environment, where Line need not be in the workload's file.
	File string `json:"file,omitempty"`
	Line int    `json:"line"`
	Init bool   `json:"init,omitempty"`
	// Filter is the tag pattern in the "tag.<container>" annotation.
	Filter string `json:"filter,omitempty"`
	// Policy is the "<namespace>:<name>" of the container's $imagepolicy marker.
	Policy string `json:"policy,omitempty"`
	Marks  Marks  `json:"-"`
	// Manual and FollowDigest are the switches of [ManualKey] and [FollowDigestKey].
	Manual       bool `json:"manual,omitempty"`
	FollowDigest bool `json:"follow_digest,omitempty"`
	// Misconfigured says which of Intact's annotations for it has a bad value.
	Misconfigured string `json:"-"`
	// Configures is set for an image in a patch, an override or embedded values, which its own object does not run.
	Configures bool `json:"-"`
	// ReadOnly says why its tag cannot be changed where it is written.
	ReadOnly string `json:"-"`

	// At is, for a rendered container, the line that decides its version. Source
	// and SourceContainer are what the files have on that line, if anything.
	At              Location `json:"at,omitzero"`
	Source          Target   `json:"source,omitzero"`
	SourceContainer string   `json:"source_container,omitempty"`
}

// Source is a document that goes into a rendered workload.
type Source struct {
	ID string `json:"id"`
	Location
}

// Container finds one of the workload's by name.
func (w Workload) Container(name string) (Container, bool) {
	if i := slices.IndexFunc(w.Containers, func(c Container) bool { return c.Name == name }); i >= 0 {
		return w.Containers[i], true
	}
	return Container{}, false
}

// Automates reports whether a rendered container is automated. Where a marker alone automates the workload, it needs its own.
func (w Workload) Automates(c Container) bool {
	return w.Automated && !c.Manual && (c.Policy != "" || !slices.ContainsFunc(w.Containers, func(other Container) bool { return other.Policy != "" && other.At == w.AutomatedAt }))
}

// IsFile reports whether it is a "file:" workload, whose state is kept in the settings.
func (w Workload) IsFile() bool { return strings.HasPrefix(w.ID, FilePrefix) }

// Lock describes the workload's lock.
func (w Workload) Lock() Lock {
	return Lock{Environment: w.Environment, Workload: w.ID, By: w.LockedBy, Reason: w.LockReason}
}

// Lock says who locked a workload, and why.
type Lock struct {
	Environment string `json:"environment"`
	Workload    string `json:"workload"`
	By          string `json:"by,omitempty"`
	Reason      string `json:"reason,omitempty"`
}

func (l Lock) String() string {
	text := l.Workload + " is locked"
	if l.Environment != "" {
		text += " in " + l.Environment
	}
	if l.By != "" {
		text += " by " + l.By
	}
	if l.Reason != "" {
		text += " (" + phrase.OneLine(l.Reason) + ")"
	}
	return text
}

// Target names this workload and no other. Its File has a line only where that is needed.
func (w Workload) Target() Target {
	if w.Repeated {
		return Target{Workload: w.ID, File: w.File + ":" + strconv.Itoa(w.Line)}
	}
	return Target{Workload: w.ID, File: w.File}
}

// Marks says which parts of an image carry a marker of Policy, the one that
// picks its version. A marker on the whole image counts for all three.
type Marks struct {
	Policy            string
	Name, Tag, Digest bool
}

// Keel is what a workload's keel.sh annotations and labels ask for.
type Keel struct {
	// Policy is all, major, minor, patch, force, "glob:PATTERN" or
	// "regexp:PATTERN", unless there is a Problem.
	Policy                                    string
	MatchTag, MatchPreRelease, InitContainers bool
	// Monitor, if not nil, picks the containers by name.
	Monitor *regexp.Regexp
	// Approvals is set when Keel would wait for votes.
	Approvals bool
	// Problem says why the policy updates nothing.
	Problem string
}

// Covers reports whether Keel would update a container.
func (k *Keel) Covers(c Container) bool {
	return (!c.Init || k.InitContainers) && (k.Monitor == nil || k.Monitor.MatchString(c.Name))
}

// Works reports whether there is a policy that updates images. k may be nil.
func (k *Keel) Works() bool { return k != nil && k.Problem == "" }

// Chart is what a release installs. File and Line have its version, which need not be in the release's own file.
type Chart struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	// Alias is the other name of a dependency.
	Alias string `json:"alias,omitempty"`
}

// ChartLabel stands for a chart in a list of containers, none of which can have this name.
const ChartLabel = "(chart)"

// String reads "redis@20.1.0", or "redis" where no version is stated.
func (c Chart) String() string { return strings.TrimSuffix(cmp.Or(c.Alias, c.Name)+"@"+c.Version, "@") }

// WithCharts returns the workload with a changed copy of each chart.
func (w Workload) WithCharts(change func(*Chart)) Workload {
	charts := slices.Clone(w.AllCharts())
	for i := range charts {
		change(&charts[i])
	}
	w.SetCharts(charts)
	return w
}

// SetCharts fills in Chart and, if there are several, Charts.
func (w *Workload) SetCharts(charts []Chart) {
	if len(charts) > 0 {
		w.Chart = &charts[0]
	}
	if len(charts) > 1 {
		w.Charts = charts
	}
}

// AllCharts lists the charts that it installs, however many.
func (w Workload) AllCharts() []Chart {
	if w.Chart == nil || len(w.Charts) > 0 {
		return w.Charts
	}
	return []Chart{*w.Chart}
}
