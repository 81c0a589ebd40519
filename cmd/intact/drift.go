package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/cluster"
	"github.com/intact/intact/internal/drift"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/terminal"
)

type driftOptions struct {
	source
	export                     string
	cluster                    cluster.Config
	ignore                     []string
	showIgnored, failOnMissing bool
}

// driftResult is what --json prints.
type driftResult struct {
	*drift.Report
	// Live counts the live objects, in git or not.
	Live     int      `json:"live"`
	Warnings []string `json:"warnings"`
}

func newDriftCommand() *cobra.Command {
	var o driftOptions
	cmd := &cobra.Command{
		Use:   "drift",
		Short: "Show how live objects differ from the manifests",
		Long: `Compare the manifests with an export of live objects, or with a cluster, which
is only read. Exit with 1 if they differ, or if an ignore rule is malformed.

Status, the server's defaults and equal quantities are not drift. A label or
annotation that only the live object has is, until --ignore or drift.ignore in
.intact.yaml hides it. A Secret's values are never shown.`,
		Example: `  kubectl get deployments,services -n shop -o yaml | intact drift --live -
  intact drift --kubeconfig ~/.kube/config --kube-context production
  intact drift --live service.yaml --ignore 'template.metadata.annotations["autoscaling.knative.dev/maxScale"]'`,
		Args: cobra.NoArgs,
		RunE: o.run,
	}
	o.addFolderFlag(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.export, "live", "", "the YAML or JSON `file` that kubectl or gcloud exported; - for standard input")
	flags.StringVar(&o.cluster.Kubeconfig, "kubeconfig", "", "read the cluster of this `file` in place of an export")
	flags.StringVar(&o.cluster.Context, "kube-context", "", "the kubeconfig's context of this `name` (default: its current one)")
	flags.StringArrayVar(&o.ignore, "ignore", nil, "ignore this property `path` or JSON pointer in every object; may be repeated")
	flags.BoolVar(&o.showIgnored, "show-ignored", false, "also show ignored differences, each with the rule that hid it")
	flags.BoolVar(&o.failOnMissing, "fail-on-missing", false, "also exit with 1 if an object is in git but not live")
	flags.BoolVar(&o.json, "json", false, "print JSON")
	must(cmd.MarkFlagFilename("live", "yaml", "yml", "json"))
	must(cmd.MarkFlagFilename("kubeconfig"))
	return cmd
}

func (o *driftOptions) validate() error {
	switch {
	case o.export == "" && o.cluster.Kubeconfig == "":
		return usagef("say what is live: give --live FILE, or --kubeconfig FILE")
	case o.export != "" && o.cluster != cluster.Config{}:
		return usagef(`--live names an export, and --kubeconfig (or INTACT_KUBECONFIG) and --kube-context a cluster; drop one, or give --kubeconfig ""`)
	}
	for _, path := range o.ignore {
		if err := drift.CheckPath(path); err != nil {
			return usageError{err}
		}
	}
	return nil
}

func (o *driftOptions) run(cmd *cobra.Command, args []string) error {
	if err := o.validate(); err != nil {
		return err
	}
	// The verdict comes after, so that the result is the only JSON.
	var verdict error
	err := o.runE(func(cmd *cobra.Command, _ []string) error {
		result, err := o.compare(cmd)
		if err != nil {
			return err
		}
		verdict = o.judge(result.Report)
		return show(cmd, o.json, result, o.print)
	})(cmd, args)
	return errors.Join(err, verdict)
}

func (o *driftOptions) judge(report *drift.Report) error {
	var failures []error
	if n := len(report.Differences); n > 0 {
		failures = append(failures, errors.New(terminal.Count(n, "difference", "differences")+" between git and what is live"))
	}
	if n := len(report.Missing); n > 0 && o.failOnMissing {
		failures = append(failures, errors.New(terminal.Count(n, "object is", "objects are")+" in git but not live"))
	}
	for _, problem := range report.Problems {
		if problem.File == model.SettingsFile {
			failures = append(failures, errors.New(problem.String()))
		}
	}
	return errors.Join(failures...)
}

func (o *driftOptions) compare(cmd *cobra.Command) (driftResult, error) {
	tree, err := o.tree()
	if err != nil {
		return driftResult{}, err
	}
	index, err := new(catalog.Indexer).Index(cmd.Context(), tree)
	if err != nil {
		return driftResult{}, err
	}
	var live drift.Live
	var warnings []string
	if o.export != "" {
		live, err = o.readExport(cmd.InOrStdin())
	} else {
		live, warnings, err = o.readCluster(cmd, tree, index)
	}
	if err != nil {
		return driftResult{}, err
	}
	report, err := drift.Compare(tree, index, live, o.ignore)
	if err != nil {
		return driftResult{}, err
	}
	for _, problem := range index.Problems {
		if problem.File != model.SettingsFile {
			report.Problems = append(report.Problems, problem)
		}
	}
	return driftResult{Report: report, Live: live.Len(), Warnings: append([]string{}, warnings...)}, nil
}

func (o *driftOptions) readExport(in io.Reader) (drift.Live, error) {
	name := "standard input"
	if o.export != "-" {
		file, err := os.Open(o.export)
		if err != nil {
			return drift.Live{}, err
		}
		defer file.Close()
		in, name = file, o.export
	}
	data, err := io.ReadAll(io.LimitReader(in, drift.MaxExportSize+1))
	if err != nil {
		return drift.Live{}, err
	}
	live, err := drift.ParseExport(data)
	if err != nil {
		return drift.Live{}, fmt.Errorf("%s: %w", name, err)
	}
	return live, nil
}

func (o *driftOptions) readCluster(cmd *cobra.Command, tree filetree.Tree, index *catalog.Index) (drift.Live, []string, error) {
	client, err := cluster.New(o.cluster)
	if err != nil {
		return drift.Live{}, nil, err
	}
	wanted, err := drift.Wanted(tree, index)
	if err != nil {
		return drift.Live{}, nil, err
	}
	return client.Read(cmd.Context(), wanted)
}

// driftTree is a folder with the settings file of the checkout around it.
type driftTree struct {
	files        []filetree.File
	folder, root filetree.Tree
}

func (t driftTree) Files() ([]filetree.File, error) { return t.files, nil }

func (t driftTree) Read(path string) ([]byte, error) {
	if path == model.SettingsFile {
		return t.root.Read(path)
	}
	return t.folder.Read(path)
}

func (o *driftOptions) tree() (filetree.Tree, error) {
	opened, err := o.folder()
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(o.directory)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	settings := filepath.Join(dir, opened.FromHere(model.SettingsFile))
	tree := driftTree{folder: filetree.Dir(dir), root: filetree.Dir(filepath.Dir(settings))}
	if tree.files, err = tree.folder.Files(); err != nil {
		return nil, err
	}
	// An export saved among the manifests would be the closest version of every object in it.
	export, _ := os.Stat(o.export)
	tree.files = slices.DeleteFunc(tree.files, func(file filetree.File) bool {
		if export == nil || filepath.Base(file.Path) != export.Name() {
			return file.Path == model.SettingsFile
		}
		info, err := os.Stat(filepath.Join(dir, file.Path))
		return err == nil && os.SameFile(info, export)
	})
	if _, err := os.Lstat(settings); err == nil {
		tree.files = append(tree.files, filetree.File{Path: model.SettingsFile})
	}
	return tree, nil
}
