package api

import (
	"cmp"
	"context"
	"net/url"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/snapshot"
)

// PolicyList is how some workloads are automated. Its JSON form is what "intact policy" prints.
type PolicyList struct {
	Workloads []WorkloadPolicy `json:"workloads"`
}

// WorkloadPolicy is a workload's own settings.
type WorkloadPolicy struct {
	ID         string            `json:"id"`
	File       string            `json:"file"`
	Automated  bool              `json:"automated"`
	Locked     bool              `json:"locked"`
	LockedBy   string            `json:"locked_by,omitempty"`
	LockReason string            `json:"lock_reason,omitempty"`
	Ignored    bool              `json:"ignored,omitempty"`
	MinimumAge string            `json:"minimum_age,omitempty"`
	Containers []ContainerPolicy `json:"containers"`
}

// ContainerPolicy is a container's settings. Policy describes what picks its tag, which need not be its Filter.
type ContainerPolicy struct {
	Name         string `json:"name"`
	Automated    bool   `json:"automated"`
	Policy       string `json:"policy"`
	Filter       string `json:"filter,omitempty"`
	Manual       bool   `json:"manual,omitempty"`
	FollowDigest bool   `json:"follow_digest,omitempty"`
}

// NewPolicyList presents selected workloads.
func NewPolicyList(selected []snapshot.Selected) PolicyList {
	list := PolicyList{Workloads: make([]WorkloadPolicy, len(selected))}
	for i, w := range selected {
		list.Workloads[i] = WorkloadPolicy{
			ID: w.ID, File: cmp.Or(w.DeclaredIn, w.Root, w.File), Automated: w.Automated, Locked: w.Locked, LockedBy: w.LockedBy, LockReason: w.LockReason,
			Ignored: w.Ignored, MinimumAge: w.MinimumAge,
		}
		for j, c := range w.Containers {
			list.Workloads[i].Containers = append(list.Workloads[i].Containers, ContainerPolicy{
				Name: c.Name, Automated: w.Rules[j].Automated, Policy: w.Rules[j].Description, Filter: c.Filter, Manual: c.Manual, FollowDigest: c.FollowDigest,
			})
		}
	}
	return list
}

// Policies reads how a workload is automated: in an environment or, with none, as its file has it.
func (c *Client) Policies(ctx context.Context, workload model.Target, environment string) (PolicyList, error) {
	return get[PolicyList](ctx, c, "/policies?"+url.Values{"workload": {workload.Workload}, "file": {workload.File}, "env": {environment}, "fetch": {"true"}}.Encode())
}
