package main

import (
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/intact/intact/internal/folder"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/terminal"
)

// candidates lists what an argument could be, given the local folder.
type candidates func(*manifest.Index) []string

// complete never asks a server: a key press must not wait on a network.
func complete(list candidates) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		// A variable that is wrong is reported when the command runs.
		_ = readVariables(cmd.Flags())
		directory, _ := cmd.Flags().GetString("directory")
		dir, err := folder.Open(directory)
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		index, err := dir.Index(cmd.Context())
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		names := slices.DeleteFunc(list(index), func(name string) bool {
			return name == "" || !strings.HasPrefix(name, typed) || terminal.Escape(name) != name
		})
		slices.Sort(names)
		return slices.Compact(names), cobra.ShellCompDirectiveNoFileComp
	}
}

// completeStart offers beginnings, after which the person types on.
func completeStart(list candidates) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		names, directive := complete(list)(cmd, args, typed)
		return names, directive | cobra.ShellCompDirectiveNoSpace
	}
}

func ofWorkloads(workloads []manifest.Workload, name func(manifest.Workload) string) []string {
	names := make([]string, len(workloads))
	for i, w := range workloads {
		names[i] = name(w)
	}
	return names
}

func ofContainers(workloads []manifest.Workload, name func(manifest.Container) string) []string {
	var names []string
	for _, w := range workloads {
		for _, c := range w.Containers {
			names = append(names, name(c))
		}
	}
	return names
}

func workloadIDs(index *manifest.Index) []string {
	return ofWorkloads(index.Workloads, func(w manifest.Workload) string { return w.ID })
}

func namespaceNames(index *manifest.Index) []string {
	return ofWorkloads(index.Workloads, func(w manifest.Workload) string { return w.Namespace })
}

func policyNames(index *manifest.Index) []string {
	return ofContainers(index.Workloads, func(c manifest.Container) string { return c.Policy })
}

// manifestPaths lists the files that hold workloads, and the folders above them.
func manifestPaths(index *manifest.Index) []string {
	var paths []string
	for _, w := range index.Workloads {
		for name := w.File; name != "."; name = path.Dir(name) {
			paths = append(paths, name)
		}
	}
	return paths
}

// named returns the workloads that the line so far names, or all if it names none.
func (t *targets) named(index *manifest.Index) []manifest.Workload {
	return slices.DeleteFunc(slices.Clone(index.Workloads), func(w manifest.Workload) bool {
		return len(t.workloads) > 0 && !slices.ContainsFunc(t.workloads, func(id string) bool {
			return strings.EqualFold(id, w.ID) || strings.EqualFold(id, w.Kind+"/"+w.Name)
		})
	})
}

func (t *targets) fileNames(index *manifest.Index) []string {
	return ofWorkloads(t.named(index), func(w manifest.Workload) string { return w.File })
}

func (t *targets) containerNames(index *manifest.Index) []string {
	return ofContainers(t.named(index), func(c manifest.Container) string { return c.Name })
}

func (t *targets) imageNames(index *manifest.Index) []string {
	return ofContainers(t.named(index), func(c manifest.Container) string {
		image, err := manifest.ParseImage(c.Image)
		if err != nil {
			return ""
		}
		return image.Name + ":"
	})
}
