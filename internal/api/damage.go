package api

import (
	"time"

	"github.com/intact/intact/internal/drift"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/plan"
	"github.com/intact/intact/internal/repair"
)

// DamageList is the commits that lost something, newest first, among those indexed so far.
type DamageList struct {
	Commits []Commit `json:"commits"`
	Indexed int      `json:"indexed"`
	Total   int      `json:"total"`
}

// Commit is a commit of the branch, and what it lost.
type Commit struct {
	Commit  string    `json:"commit"`
	Time    time.Time `json:"time"`
	Author  string    `json:"author"`
	Subject string    `json:"subject"`
	Losses  int       `json:"losses"`
	Kinds   []string  `json:"kinds"`
	// State is what the tip has of it again, and RepairedBy the change to thank if that is all.
	State      repair.State `json:"state,omitempty"`
	RepairedBy string       `json:"repaired_by,omitempty"`
	// Preview is given for a single commit only. Its repair has the offers that a repair can take.
	Preview *plan.Preview `json:"preview,omitempty"`
}

// DriftList compares each source of live objects with the branch.
type DriftList struct {
	Sources      []DriftSource `json:"sources"`
	ClusterError string        `json:"cluster_error,omitempty"`
}

// DriftSource is a cluster or an export, and how it differs from git.
type DriftSource struct {
	Name        string             `json:"name"`
	Cluster     bool               `json:"cluster"`
	Read        time.Time          `json:"read"`
	Warnings    []string           `json:"warnings,omitempty"`
	Compared    int                `json:"compared"`
	Differences []drift.Difference `json:"differences"`
	Ignored     []drift.Difference `json:"ignored"`
	NotCompared []drift.Unknown    `json:"not_compared"`
	Unmatched   []drift.Unmatched  `json:"unmatched"`
	Missing     []model.Target     `json:"missing"`
	Skipped     []model.Target     `json:"skipped"`
	Problems    []model.Problem    `json:"problems"`
	// Complete is set when all was compared and nothing is hidden, so that no differences means no drift.
	Complete bool     `json:"complete"`
	TakenFor []string `json:"taken_for,omitempty"`
}
