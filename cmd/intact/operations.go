package main

import (
	"slices"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/manifest"
)

// changeOptions are the flags of every command that makes a change.
type changeOptions struct {
	source
	dryRun, yes, acceptLoss bool
	commitMessage           string
}

func (o *changeOptions) addCommitFlags(cmd *cobra.Command) {
	o.addServerFlags(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&o.dryRun, "dry-run", false, "print the preview and change nothing")
	flags.BoolVar(&o.acceptLoss, "accept-loss", false, "go ahead even if a comment, an annotation or anything else is lost")
	flags.StringVar(&o.commitMessage, "commit-message", "", "with --server, the commit's `message` in place of the suggested one")
}

func (o *changeOptions) addProposalFlags(cmd *cobra.Command) {
	o.addCommitFlags(cmd)
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "with --server, commit without asking; it does not accept a loss")
}

// operate completes a command that works on a folder or through a server, given
// the function that turns its arguments into operations.
func operate(cmd *cobra.Command, build func(args []string) ([]manifest.Operation, error)) *cobra.Command {
	var options changeOptions
	options.addFolderFlag(cmd)
	options.addProposalFlags(cmd)
	cmd.RunE = options.runE(func(cmd *cobra.Command, args []string) error {
		operations, err := build(args)
		if err != nil {
			return err
		}
		for _, op := range operations {
			// JSON would replace the stray bytes without a word.
			if !utf8.ValidString(op.User + " " + op.Message + " " + op.Value) {
				return usagef("an argument is not valid UTF-8; check the terminal's encoding")
			}
		}
		if options.server == "" {
			return options.editInPlace(cmd, operations)
		}
		return options.submit(cmd, change.Request{Operations: operations})
	})
	return cmd
}

// targets are the --workload and --file flags.
type targets struct{ workloads, files []string }

func (t *targets) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&t.workloads, "workload", "w", nil, "the workload's `ID`, as 'intact list' shows it; repeat it for one bulk change")
	cmd.Flags().StringArrayVar(&t.files, "file", nil, "the workload's file, as `PATH` or PATH:LINE, when several share its ID")
	must(cmd.RegisterFlagCompletionFunc("workload", complete(workloadIDs)))
	must(cmd.RegisterFlagCompletionFunc("file", complete(t.fileNames)))
}

func (t *targets) given() bool { return len(t.workloads)+len(t.files) > 0 }

// list pairs workloads with files. One of either goes with all of the other.
func (t *targets) list() ([]manifest.Target, error) {
	files := t.files
	if len(files) == 0 {
		files = []string{""}
	}
	switch {
	case len(t.workloads) == 0:
		return nil, usagef("name a workload with --workload ID; 'intact list' shows the IDs")
	// An unset shell variable must not widen a change to every workload.
	case slices.Contains(t.workloads, ""):
		return nil, usagef("--workload is empty; 'intact list' shows the IDs")
	case len(t.workloads) > 1 && len(files) > 1 && len(t.workloads) != len(files):
		return nil, usagef("there are %d of --workload and %d of --file; give one --file for all, or one for each", len(t.workloads), len(files))
	}
	list := make([]manifest.Target, max(len(t.workloads), len(files)))
	for i := range list {
		list[i] = manifest.Target{Workload: t.workloads[i%len(t.workloads)], File: files[i%len(files)]}
	}
	return list, nil
}

// each returns the operations once for each target.
func (t *targets) each(operations ...manifest.Operation) ([]manifest.Operation, error) {
	list, err := t.list()
	var all []manifest.Operation
	for _, operation := range operations {
		all = append(all, change.ForEach(operation, list)...)
	}
	return all, err
}

// within narrows an operation on many files to some paths, or with none, leaves it on all.
func within(operation manifest.Operation, paths []string) ([]manifest.Operation, error) {
	if slices.Contains(paths, "") {
		return nil, usagef("a PATH is empty; write . for the whole folder")
	}
	operation.Paths = paths
	return []manifest.Operation{operation}, nil
}
