package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/folder"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/overlay"
	"github.com/intact/intact/internal/terminal"
)

const (
	codeLossNotAccepted = "loss-not-accepted"
	filesNamedAtMost    = 3
)

// editInPlace carries out operations on the files of a folder.
func (o *changeOptions) editInPlace(cmd *cobra.Command, request change.Request) error {
	return o.writeInPlace(cmd, request, string(request.Operations[0].Action), func(dir *folder.Folder) (*folder.Plan, error) {
		if request.Environment == "" {
			return dir.Plan(cmd.Context(), request.Operations)
		}
		return dir.PlanIn(cmd.Context(), overlay.Request{Environment: request.Environment, Operations: request.Operations, Override: request.Override})
	})
}

// writeInPlace judges, shows and writes what planIn makes of a request.
func (o *changeOptions) writeInPlace(cmd *cobra.Command, request change.Request, action string, planIn func(*folder.Folder) (*folder.Plan, error)) error {
	ctx, operations := cmd.Context(), request.Operations
	dir, err := o.folder()
	if err != nil {
		return err
	}
	unlock := func() {}
	if !o.dryRun {
		unlock = dir.Lock(ctx)
	}
	plan, err := planIn(dir)
	if err == nil {
		err = o.checkCalendar(ctx, request, plan)
	}
	var effect *overlay.Effect
	if err == nil {
		effect, err = o.judgeEffect(ctx, request, plan)
	}
	if err != nil {
		unlock()
		return err
	}
	result := api.Change{State: api.DryRun, Action: action, Summary: plan.Summary, Preview: change.NewPreview(plan.Result)}
	result.Preview.Effect = effect
	result.Preview.Report = result.Preview.WithoutFoldedRows()
	result = o.withSkips(result)
	blocked := len(result.Preview.Losses) > 0 && !o.acceptLoss && !o.dryRun
	if len(plan.Files) == 0 {
		result.State = api.Unchanged
	} else if !o.dryRun && !blocked {
		result.State, err = api.Written, plan.Write(ctx)
	}
	// Printing can wait on a pager, and must not hold up other commands.
	unlock()
	if err != nil {
		return err
	}
	if o.json || result.State == api.DryRun {
		result.Patch = string(change.Patch(plan.FromRoot()))
	}
	if len(plan.Problems) > 0 && slices.ContainsFunc(operations, searchesEverywhere) {
		warn(cmd, "%s may hide other uses of the image; see 'intact list'", terminal.Count(len(plan.Problems), "problem", "problems"))
	}
	if blocked {
		return o.refuseLoss(cmd, result)
	}
	return show(cmd, o.json, result, func(p *terminal.Printer, result api.Change) { o.drawInPlace(p, result, plan.Paths()) })
}

func (o *changeOptions) withSkips(c api.Change) api.Change {
	c.Preview.Skipped = slices.Concat(o.skipped, c.Preview.Skipped)
	return c
}

func searchesEverywhere(op manifest.Operation) bool { return op.Image != "" && op.Workload == "" }

func (o *changeOptions) refuseLoss(cmd *cobra.Command, result api.Change) error {
	if err := o.preview(cmd, result); err != nil {
		return err
	}
	return &api.Error{Code: codeLossNotAccepted, Change: &result, Message: fmt.Sprintf(
		"no file was changed, because of %s; to go ahead, add --accept-loss", terminal.Count(len(result.Preview.Losses), "loss", "losses"))}
}

// preview prints a preview that is not the command's result, as JSON has room for one value only.
func (o *changeOptions) preview(cmd *cobra.Command, c api.Change) error {
	if o.json {
		return nil
	}
	return say(cmd, func(p *terminal.Printer) { p.Proposal(c) })
}

func (o *changeOptions) drawInPlace(p *terminal.Printer, result api.Change, paths []string) {
	switch result.State {
	case api.Unchanged:
		drawUnchanged(p, result)
	case api.DryRun:
		drawDryRun(p, result)
	default:
		p.Summary(result)
		files := strings.Join(paths, ", ")
		if len(paths) > filesNamedAtMost {
			files = fmt.Sprintf("%d files", len(paths))
		}
		p.Linef("Changed %s", files)
		if o.commitMessage != "" {
			p.Linef("Nothing was committed: --commit-message takes effect with --server.")
		}
	}
}

func drawUnchanged(p *terminal.Printer, result api.Change) {
	p.Skipped(result.Preview.Skipped)
	if len(result.Preview.Skipped) > 0 {
		p.Linef("Nothing to change: everything was skipped, or is already as requested.")
	} else {
		p.Linef("Nothing to change: it is already as requested.")
	}
}

func drawDryRun(p *terminal.Printer, result api.Change) {
	p.Proposal(result)
	if p.Width > 0 {
		p.Linef("This was a dry run, and changed nothing.")
	}
}
