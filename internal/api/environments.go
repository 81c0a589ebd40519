package api

import "github.com/intact/intact/internal/overlay"

// EnvironmentList is the environments, what each gets, and how they compare.
type EnvironmentList struct {
	*overlay.State
	Matrix overlay.Matrix `json:"matrix"`
}

// NewRenderedWorkloadList lists workloads as they are rendered. A workload's file
// and line are where it is defined, and a container's are those that decide its image.
func NewRenderedWorkloadList(repository string, state *overlay.State) WorkloadList {
	list := WorkloadList{Workloads: make([]Workload, len(state.Workloads)), Problems: state.Problems}
	for i, w := range state.Workloads {
		listed := Workload{
			ID: w.ID, Repository: repository, Namespace: w.Namespace, Kind: w.Kind, Name: w.Name,
			Automated: w.Automated, Locked: w.Locked, LockedBy: w.LockedBy, LockReason: w.LockReason,
		}
		if len(w.Sources) > 0 {
			listed.File, listed.Line = w.Sources[0].File, w.Sources[0].Line
		}
		for _, c := range w.Containers {
			listed.Containers = append(listed.Containers, Container{Name: c.Name, Image: c.Image, File: c.At.File, Line: c.At.Line, Init: c.Init, Filter: c.Filter, Policy: c.Policy})
		}
		list.Workloads[i] = listed
	}
	return list
}
