package handlers

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/drift"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/overlay"
	"github.com/intact/intact/web"
)

func (s *Server) promptForChange(c echo.Context) error {
	form, err := bind[web.ChangeForm](c)
	if err != nil {
		return err
	}
	if action := manifest.Action(form.Action); action != manifest.ActionSetImage && action != manifest.ActionSetNamespace {
		return echo.ErrNotFound
	}
	return s.render(c, http.StatusOK, web.Prompt(form, web.FormError{}))
}

func (s *Server) proposeChange(c echo.Context) error {
	form, err := bind[web.ChangeForm](c)
	if err != nil {
		return err
	}
	if index := repo(c).View().Index; form.All && index != nil {
		form.Targets = nil
		for _, w := range matching(index, form.WorkloadFilter) {
			form.Targets = append(form.Targets, web.EncodeTarget(w.Target()))
		}
	}
	// With no targets, these forms would mean the whole repository.
	if (form.Ask != "" || form.All) && len(form.Targets) == 0 {
		return badRequest("select at least one workload first")
	}
	if form.Ask != "" {
		form.Action = form.Ask
		return s.render(c, http.StatusOK, web.Prompt(form, web.FormError{}))
	}

	request, err := requestOf(form)
	if err != nil {
		return err
	}
	if len(request.Operations) > 0 {
		request.Environment, request.Override = form.Environment, form.Override
	}
	proposed, err := repo(c).Changes.Propose(c.Request().Context(), actor(c), request)
	if err != nil {
		return s.returnForm(c, form, err)
	}
	return s.redirect(c, web.ChangeURL(proposed.ID))
}

// returnForm shows why there is no preview, with all that was typed.
func (s *Server) returnForm(c echo.Context, form web.ChangeForm, cause error) error {
	status, setback := s.setback(c, cause)
	switch {
	case form.Action == change.ActionRepair && setback.Informational:
		// With no layout to bring back, what is left to do is on the commit's page.
		return s.render(c, status, web.NothingToRepair(form.Commit))
	case form.Action != change.ActionEditFile:
		return s.render(c, status, web.Prompt(form, setback))
	case inDialog(c):
		// The editor is still there, behind the dialog.
		return s.render(c, status, web.Failure("Edit "+form.Path, setback))
	}
	return s.render(c, status, web.Edit(web.FileEditor{Form: form, FormError: setback}))
}

func requestOf(form web.ChangeForm) (change.Request, error) {
	switch form.Action {
	case change.ActionEditFile:
		return change.Request{Edit: &change.FileEdit{Path: form.Path, Content: form.Content, Base: form.Base}, Force: form.Force}, nil
	case change.ActionRevert:
		return change.Request{Revert: form.Revert, Force: form.Force}, nil
	case change.ActionRepair:
		return change.Request{Repair: &change.Repair{Commit: form.Commit, Restore: form.Restore}, Force: form.Force}, nil
	case change.ActionAdopt:
		adoption, err := fromJSON[drift.Adoption](form.Drift)
		return change.Request{Adopt: &adoption, Force: form.Force}, err
	case change.ActionIgnoreDrift:
		rule, err := fromJSON[drift.Rule](form.Drift)
		return change.Request{Ignore: &rule}, err
	}
	targets := make([]manifest.Target, len(form.Targets))
	for i, packed := range form.Targets {
		var err error
		if targets[i], err = web.DecodeTarget(packed); err != nil {
			return change.Request{}, badRequest(err.Error())
		}
	}

	// Pasted text often brings spaces with it. Only an annotation's value keeps them.
	trim := strings.TrimSpace
	operation := manifest.Operation{Action: manifest.Action(form.Action)}
	switch operation.Action {
	case manifest.ActionPause, manifest.ActionResume:
		return change.Request{Operations: []manifest.Operation{operation}}, nil
	case change.ActionPromote:
		return change.Request{Promote: &overlay.Promotion{From: form.From, To: form.Environment, Workloads: targets, Force: form.Force}}, nil
	case change.ActionRollback:
		if len(targets) != 1 {
			return change.Request{}, badRequest("a rollback is of one workload")
		}
		return change.Request{Operations: change.Rollback(manifest.Operation{
			Workload: targets[0].Workload, File: targets[0].File, Container: form.Container, Image: trim(form.Image), Force: form.Force,
		}, trim(form.Reason))}, nil
	case manifest.ActionLock:
		operation.Message = trim(form.Reason)
	case manifest.ActionAnnotate:
		operation.Key, operation.Remove = trim(form.Key), form.Remove
		if !form.Remove {
			operation.Value = form.Value
		}
	case manifest.ActionSetImage:
		operation.Container, operation.Image, operation.Force = form.Container, trim(form.Image), form.Force
	case manifest.ActionSetNamespace:
		operation.Namespace, operation.From = trim(form.MoveTo), trim(form.From)
		if path := trim(form.Path); path != "" {
			operation.Paths = []string{path}
		}
	}
	if operation.Action == manifest.ActionSetNamespace || operation.Action == manifest.ActionSetImage && form.Container == "" {
		operation.Selection = targets
		return change.Request{Operations: []manifest.Operation{operation}}, nil
	}
	if len(targets) == 0 {
		return change.Request{}, badRequest("select at least one workload first")
	}
	return change.Request{Operations: change.ForEach(operation, targets)}, nil
}
