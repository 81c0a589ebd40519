package main

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/manifest"
)

// changeOptions are the flags of every command that makes a change.
type changeOptions struct {
	source
	environmentOptions
	dryRun, yes, acceptLoss bool
	commitMessage           string
	// skipped is what the command itself left out of the request. Previews list it too.
	skipped []manifest.Skip
}

func (o *changeOptions) addProposalFlags(cmd *cobra.Command) {
	o.addServerFlags(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&o.dryRun, "dry-run", false, "print the preview and change nothing")
	flags.BoolVar(&o.acceptLoss, "accept-loss", false, "go ahead even if a comment, an annotation or anything else is lost")
	flags.StringVar(&o.commitMessage, "commit-message", "", "with --server, the commit's `message` in place of the suggested one")
	flags.BoolVarP(&o.yes, "yes", "y", false, "with --server, commit without asking; it does not accept a loss")
}

// addFlags comes after a command's own flags, which keep their meaning.
func (o *changeOptions) addFlags(cmd *cobra.Command) {
	o.addFolderFlag(cmd)
	o.addProposalFlags(cmd)
	addCauseAliases(cmd)
}

// operate completes a command that works on a folder or through a server, given
// the function that turns its arguments into operations.
func operate(cmd *cobra.Command, build func(args []string) ([]manifest.Operation, error)) *cobra.Command {
	var options changeOptions
	options.addFlags(cmd)
	options.addEnvironmentFlags(cmd)
	cmd.RunE = options.runE(func(cmd *cobra.Command, args []string) error {
		operations, err := build(args)
		if err != nil {
			return err
		}
		return options.apply(cmd, change.Request{Operations: operations})
	})
	return cmd
}

// apply carries out a request's operations, in place or through the server.
func (o *changeOptions) apply(cmd *cobra.Command, request change.Request) error {
	for _, op := range request.Operations {
		// JSON would replace the stray bytes without a word.
		if !utf8.ValidString(op.User + " " + op.Message + " " + op.Value) {
			return usagef("an argument is not valid UTF-8; check the terminal's encoding")
		}
	}
	if o.environment != "" {
		request.Environment, request.Override = o.environment, o.override
	}
	if o.server == "" {
		return o.editInPlace(cmd, request)
	}
	return o.submit(cmd, request)
}

// targets are the --workload, --file and --namespace flags.
type targets struct {
	workloads, files []string
	namespace        string
}

// addFlags comes after any flag of the command's own that is -c.
func (t *targets) addFlags(cmd *cobra.Command) {
	t.addNameFlags(cmd)
	cmd.Flags().StringVarP(&t.namespace, "namespace", "n", "", "the `namespace` of an ID that has none, such as deployment/cart")
	must(cmd.RegisterFlagCompletionFunc("namespace", complete(namespaceNames)))
	addAlias(cmd.Flags(), "controller", "c", "workload")
}

func (t *targets) addNameFlags(cmd *cobra.Command) {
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
	case slices.ContainsFunc(t.workloads, func(id string) bool { return strings.HasPrefix(id, "-") }):
		return nil, usageError{errNoWorkloadID}
	case len(t.workloads) > 1 && len(files) > 1 && len(t.workloads) != len(files):
		return nil, usagef("there are %d of --workload and %d of --file; give one --file for all, or one for each", len(t.workloads), len(files))
	}
	list := make([]manifest.Target, max(len(t.workloads), len(files)))
	for i := range list {
		list[i] = manifest.Target{Workload: t.qualified(t.workloads[i%len(t.workloads)]), File: files[i%len(files)]}
	}
	return list, nil
}

// qualified puts --namespace before an ID that has none. A name may hold colons.
func (t *targets) qualified(id string) string {
	if kind, _, _ := strings.Cut(id, "/"); t.namespace == "" || strings.Contains(kind, ":") {
		return id
	}
	return t.namespace + ":" + id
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
