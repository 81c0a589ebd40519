package main

import (
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/terminal"
)

// candidates lists what an argument could be, given the local folder.
type candidates func([]model.Workload) []string

// complete never asks a server: a key press must not wait on a network.
func complete(list candidates) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		// A variable that is wrong is reported when the command runs.
		_ = readVariables(cmd.Flags())
		directory, _ := cmd.Flags().GetString("directory")
		cacheDir, _ := cmd.Flags().GetString("cache-dir")
		listed, err := (&source{directory: directory, cache: cacheOptions{dir: cacheDir}}).workloads(cmd.Context())
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		names := slices.DeleteFunc(list(listed.Workloads), func(name string) bool {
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

func ofWorkloads(workloads []model.Workload, name func(model.Workload) string) []string {
	names := make([]string, len(workloads))
	for i, w := range workloads {
		names[i] = name(w)
	}
	return names
}

func ofContainers(workloads []model.Workload, name func(model.Container) string) []string {
	var names []string
	for _, w := range workloads {
		for _, c := range w.Containers {
			names = append(names, name(c))
		}
	}
	return names
}

func workloadIDs(workloads []model.Workload) []string {
	return ofWorkloads(workloads, func(w model.Workload) string { return w.ID })
}

func namespaceNames(workloads []model.Workload) []string {
	return ofWorkloads(workloads, func(w model.Workload) string { return w.Namespace })
}

func policyNames(workloads []model.Workload) []string {
	return ofContainers(workloads, func(c model.Container) string { return c.Policy })
}

// manifestPaths lists the files with workloads, and the folders above them.
func manifestPaths(workloads []model.Workload) []string {
	var paths []string
	for _, w := range workloads {
		for name := w.File; name != "."; name = path.Dir(name) {
			paths = append(paths, name)
		}
	}
	return paths
}

// named returns the workloads that the line so far names, or all if it names none.
func (t *targets) named(workloads []model.Workload) []model.Workload {
	return slices.DeleteFunc(slices.Clone(workloads), func(w model.Workload) bool {
		return len(t.workloads) > 0 && !slices.ContainsFunc(t.workloads, func(id string) bool {
			return strings.EqualFold(id, w.ID) || strings.EqualFold(id, w.Kind+"/"+w.Name)
		})
	})
}

func (t *targets) fileNames(workloads []model.Workload) []string {
	return ofWorkloads(t.named(workloads), func(w model.Workload) string { return w.File })
}

func (t *targets) containerNames(workloads []model.Workload) []string {
	return ofContainers(t.named(workloads), func(c model.Container) string { return c.Name })
}

func (t *targets) imageNames(workloads []model.Workload) []string {
	return ofContainers(t.named(workloads), func(c model.Container) string {
		image, err := model.ParseImage(c.Image)
		if err != nil {
			return ""
		}
		return image.Name + ":"
	})
}
