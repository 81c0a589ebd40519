package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/folder"
	"github.com/intact/intact/internal/terminal"
)

const (
	formatText   = "text"
	formatJSON   = "json"
	formatGitHub = "github"
)

var checkFormats = []string{formatText, formatJSON, formatGitHub}

type checkOptions struct {
	source
	allow  []string
	format string
	staged bool
}

func newCheckCommand() *cobra.Command {
	var o checkOptions
	cmd := &cobra.Command{
		Use:        "check [FROM [TO]]",
		SuggestFor: []string{"lint", "diff"},
		Short:      "Fail if comments, annotations or formatting were lost between two revisions",
		Long: `List what the manifests lost between two git revisions, and exit with 1 if
there is damage. FROM defaults to HEAD, and TO to the work tree with its
untracked files. FROM..TO is the same as FROM TO; FROM...TO starts where the two
parted, as a pull request does.

A loss that was the point of its commit, such as a deleted application, is listed
as deliberate and passes. So does one whose kind is allowed, or whose commit has
the trailer "Intact-Accept: KIND". Lines count in FROM.

Kinds: ` + strings.Join(lossKindNames(), ", ") + ".",
		Example: `  intact check
  intact check --staged --allow format
  intact check origin/main...HEAD --format github
  intact check v1.4.0 v1.5.0 --json | jq -r '.losses[].file'`,
		Args: cobra.MaximumNArgs(2),
		RunE: o.run,
	}
	o.addFolderFlag(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&o.allow, "allow", nil, "let this `KIND` of loss pass; repeat it, or part several with commas")
	flags.BoolVar(&o.staged, "staged", false, "check what is staged in place of the work tree, as a pre-commit hook must")
	flags.StringVar(&o.format, "format", formatText, "the output's `format`: text, json, or github for annotations in GitHub Actions")
	flags.BoolVar(&o.json, "json", false, "the same as --format json")
	must(cmd.RegisterFlagCompletionFunc("allow", cobra.FixedCompletions(lossKindNames(), cobra.ShellCompDirectiveNoFileComp)))
	must(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(checkFormats, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func lossKindNames() []string {
	var names []string
	for _, kind := range diff.LossKinds() {
		names = append(names, string(kind))
	}
	return names
}

func (o *checkOptions) run(cmd *cobra.Command, args []string) error {
	switch {
	case !slices.Contains(checkFormats, o.format):
		return usagef("there is no format %q; choose among %s", o.format, strings.Join(checkFormats, ", "))
	case o.json && o.format == formatGitHub:
		return usagef("--json and --format github ask for different output; drop one")
	}
	o.json = o.json || o.format == formatJSON
	// The verdict comes after, so that the findings are the only JSON.
	var found folder.Findings
	err := o.runE(func(cmd *cobra.Command, args []string) (err error) {
		found, err = o.check(cmd, args)
		return err
	})(cmd, args)
	if err != nil || len(found.Losses) == 0 {
		return err
	}
	return fmt.Errorf("%s; 'intact repair' brings back what it can, and --allow KIND or the commit trailer 'Intact-Accept: KIND' lets a loss pass",
		terminal.Count(len(found.Losses), "loss", "losses"))
}

func (o *checkOptions) check(cmd *cobra.Command, args []string) (found folder.Findings, err error) {
	var allowed []diff.LossKind
	for _, name := range o.allow {
		kind := diff.LossKind(strings.TrimSpace(name))
		if !slices.Contains(diff.LossKinds(), kind) {
			return found, usagef("--allow: %q is no kind of loss; choose among %s", name, strings.Join(lossKindNames(), ", "))
		}
		allowed = append(allowed, kind)
	}
	versions, err := o.rangeOf(args)
	if err != nil {
		return found, err
	}
	dir, err := o.folder()
	if err != nil {
		return found, err
	}
	if found, err = dir.Check(cmd.Context(), versions, allowed); err != nil {
		return found, err
	}
	// GitHub places an annotation by its path from the repository's root.
	if o.format != formatGitHub {
		nameFromFolder(dir, found)
	}
	return found, show(cmd, o.json, found, o.draw)
}

func (o *checkOptions) rangeOf(args []string) (folder.Range, error) {
	r := folder.Range{Staged: o.staged}
	// An unset shell variable must not turn a check of commits into one that always passes.
	if slices.Contains(args, "") {
		return r, usagef("a revision is empty; name a commit, a branch or a tag")
	}
	if len(args) == 2 {
		r.From, r.To = args[0], args[1]
	} else if len(args) == 1 {
		r.From = args[0]
		if from, to, isRange := strings.Cut(args[0], ".."); isRange {
			to, r.SinceParting = strings.CutPrefix(to, ".")
			if from == "" {
				return r, usagef("the range %s has no start; write FROM..TO or FROM...TO", args[0])
			}
			r.From, r.To = from, cmp.Or(to, "HEAD")
		}
	}
	if r.Staged && r.To != "" {
		return r, usagef("--staged takes the place of TO; give FROM alone, or no revision")
	}
	return r, nil
}

func nameFromFolder(dir *folder.Folder, found folder.Findings) {
	for _, losses := range [][]diff.Loss{found.Losses, found.Passed, found.Deliberate} {
		for i, loss := range losses {
			losses[i].File = dir.FromHere(loss.File)
			if loss.Resource == "file:"+loss.File {
				losses[i].Resource = "file:" + losses[i].File
			}
		}
	}
	for i, problem := range found.Problems {
		found.Problems[i].File = dir.FromHere(problem.File)
	}
}

func (o *checkOptions) draw(p *terminal.Printer, found folder.Findings) {
	if o.format == formatGitHub {
		p.Annotations(found.Losses, found.Deliberate, found.Problems)
	} else {
		p.Deliberate(found.Deliberate)
		p.Losses(found.Losses)
		p.Warnings(found.Problems)
	}
	files := terminal.Count(found.Files, "changed manifest", "changed manifests")
	switch {
	case len(found.Losses) > 0:
	case len(found.Passed) > 0:
		p.Linef("Passed, with %s allowed or accepted in %s.", terminal.Count(len(found.Passed), "loss", "losses"), files)
	case len(found.Deliberate) > 0:
		p.Linef("No damage in %s.", files)
	case found.Files > 0:
		p.Linef("Nothing lost in %s.", files)
	default:
		p.Linef("Nothing lost.")
	}
}
