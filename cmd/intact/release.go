package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/policy"
	"github.com/intact/intact/internal/registry"
)

const codeRegistry = "registry"

type releaseOptions struct {
	changeOptions
	chosen             targets
	all, latest, force bool
	image, container   string
	excluded           []string
	registry           registry.Config
}

func newReleaseCommand() *cobra.Command {
	var o releaseOptions
	cmd := &cobra.Command{
		Use:   "release (--workload ID | --all) (--update-image REF | --update-all-images)",
		Short: "Release one image, or the newest ones, within each container's policy",
		Long: `Release to some workloads or to all, as one change.

--update-image moves every container that uses the image's repository to its tag.
--update-all-images moves each container to the newest tag that its policy takes.
For that it asks the registries: directly, or with --server through the server.

A container is skipped and listed if its workload is ignored, or if the tag is
outside its policy. A lock refuses a named workload, and is skipped under --all.

--force overrides a freeze and a closed window, the locks and ignores of named
workloads, and the policy for a named image.`,
		Example: `  intact release --workload shop:deployment/cart --update-image registry.example.com/shop/cart:1.5.0
  intact release --all --exclude shop:deployment/search --update-image nginx:1.27.3 --dry-run
  intact release --workload shop:deployment/cart --update-all-images --server http://127.0.0.1:8080`,
		Args: takesNoWorkload,
		RunE: o.runE(func(cmd *cobra.Command, _ []string) error { return o.release(cmd) }),
	}
	o.chosen.addFlags(cmd)
	flags := cmd.Flags()
	flags.Lookup("namespace").Usage += "; it also narrows --all"
	flags.BoolVar(&o.all, "all", false, "release to every workload")
	flags.StringArrayVar(&o.excluded, "exclude", nil, "leave out every workload with this `ID`; repeatable")
	flags.StringVar(&o.container, "container", "", "release only to the containers with this `name`")
	flags.StringVarP(&o.image, "update-image", "i", "", "the image to release, as a `REF` like nginx:1.27.3; also --image")
	addAlias(flags, "image", "", "update-image")
	flags.BoolVar(&o.latest, "update-all-images", false, "release the newest tag that each container's policy takes")
	flags.BoolVarP(&o.force, "force", "f", false, "override a freeze, a closed window, a named workload's lock or ignore, and the policy for a named image")
	must(cmd.RegisterFlagCompletionFunc("exclude", complete(workloadIDs)))
	must(cmd.RegisterFlagCompletionFunc("container", complete(o.chosen.containerNames)))
	must(cmd.RegisterFlagCompletionFunc("update-image", completeStart(o.chosen.imageNames)))
	o.addFlags(cmd)
	o.addEnvironmentFlags(cmd)
	addRegistryFlags(flags, &o.registry)
	return cmd
}

// survey checks the flags, and says what must be known to act on them.
func (o *releaseOptions) survey() (ask survey, err error) {
	switch {
	case o.latest == (o.image != ""):
		return ask, usagef("give one of --update-image REF and --update-all-images")
	case o.all == o.chosen.given():
		return ask, usagef("give either --workload ID (or INTACT_WORKLOAD) or --all")
	case o.force && o.all && o.latest:
		return ask, usagef("--force does not go with --all and --update-all-images together; name the workloads or the image")
	}
	// The first few tags show why none is newer.
	ask = survey{namespace: o.chosen.namespace, limit: 10, scan: o.latest, dated: o.latest, registry: o.registry}
	for _, id := range o.excluded {
		ask.excluded = append(ask.excluded, o.chosen.qualified(id))
	}
	if !o.latest {
		image, err := manifest.ParseImage(o.image)
		if err != nil {
			return ask, err
		}
		if image.Tag == "" {
			return ask, usagef("%s has no tag; add one, or give --update-all-images for the newest", o.image)
		}
	}
	if !o.all {
		ask.named, err = o.chosen.list()
	}
	return ask, err
}

func (o *releaseOptions) release(cmd *cobra.Command) error {
	ask, err := o.survey()
	if err != nil {
		return err
	}
	found, err := o.standings(cmd.Context(), ask)
	if err == nil {
		found, err = o.narrow(found)
	}
	if err == nil && !o.latest && !o.force {
		err = o.learnTag(cmd.Context(), found)
	}
	if err != nil {
		return err
	}
	switch {
	case o.force && o.all:
		warn(cmd, "under --all, --force overrides no lock and no ignore; name such a workload with --workload")
	case o.force && o.latest:
		warn(cmd, "under --update-all-images, --force overrides no policy; name the image with --update-image")
	}

	// An anchor stands above its aliases, which have nothing left to do once it has changed.
	slices.SortStableFunc(found, func(a, b standing) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.line, b.line)) })
	var operations []manifest.Operation
	var unreadable string
	for _, c := range found {
		image, why := o.judge(c)
		if why != "" {
			o.skip(c, why)
		} else if image != "" {
			operations = append(operations, manifest.Operation{
				Action: manifest.ActionSetImage, Workload: c.target.Workload, File: c.target.File, Container: c.Container, Image: image, Force: o.force && !o.all,
			})
		}
		if o.latest {
			unreadable = cmp.Or(unreadable, c.RegistryError)
		}
	}
	switch {
	case len(operations) == 0 && unreadable != "":
		// "Nothing to do" would be a guess.
		return &api.Error{Code: codeRegistry, Message: "nothing was released, and a registry cannot be read: " + unreadable}
	case len(operations) == 0:
		return show(cmd, o.json, o.withSkips(api.Change{State: api.Unchanged}), drawUnchanged)
	case o.all && o.environment == "":
		operations = skippingRefusals(operations)
	}
	// A request's own Force overrides the calendar alone.
	return o.apply(cmd, change.Request{Operations: operations, Force: o.force})
}

func (o *releaseOptions) skip(c standing, why string) {
	o.skipped = append(o.skipped, manifest.Skip{File: c.File, Line: c.line, Resource: c.Workload, Reason: why})
}

// narrow keeps the containers that --container and --update-image mean. Meaning none is a typing error.
func (o *releaseOptions) narrow(found []standing) ([]standing, error) {
	var wanted []string
	if o.container != "" {
		wanted = append(wanted, "is named "+o.container)
	}
	if !o.latest {
		wanted = append(wanted, "uses "+manifest.SplitImage(o.image).Name)
	}
	what := strings.Join(wanted, " and ")
	kept := slices.DeleteFunc(slices.Clone(found), func(c standing) bool {
		return o.container != "" && c.Container != o.container || !o.latest && !manifest.SameRepository(o.image, c.Image)
	})
	if len(kept) == 0 {
		return nil, &manifest.Error{Reason: manifest.ReasonNotFound, Message: fmt.Sprintf(
			"no container of the chosen workloads %s; `intact list` shows them", cmp.Or(what, "was found"))}
	}
	accounted := map[manifest.Target]bool{}
	for _, c := range kept {
		accounted[c.target] = true
	}
	for _, c := range found {
		if !o.all && !accounted[c.target] {
			accounted[c.target] = true
			o.skip(c, "none of its containers "+what)
		}
	}
	return kept, nil
}

// learnTag asks the server about the named tag where only it can judge: under an
// ImagePolicy or a Keel policy. A tag that it has not seen may be new, so then it scans.
func (o *releaseOptions) learnTag(ctx context.Context, found []standing) error {
	tag := manifest.SplitImage(o.image).Tag
	for i := range found {
		c := &found[i]
		written := cmp.Or(c.written, writtenContainer{c.target, c.Container})
		for _, scan := range []bool{false, true} {
			if _, known := c.takes(tag); known {
				break
			}
			client, err := o.client()
			if err != nil {
				return err
			}
			list, err := client.Images(ctx, api.ImageQuery{Workloads: []string{written.Workload}, File: written.File, Scan: scan})
			if err != nil {
				return err
			}
			for _, images := range list.Containers {
				if images.Container == written.name {
					c.takes = takesOnServer(images, "")
				}
			}
		}
	}
	return nil
}

// judge returns the image that a container gets, or why it is skipped, or neither if it is up to date.
func (o *releaseOptions) judge(c standing) (image, why string) {
	if o.latest {
		image, why = latestImage(c)
	} else {
		image, why = o.namedImage(c)
	}
	advice := "; use --force"
	if o.all {
		advice = "; name it with --workload, and use --force"
	}
	switch {
	case image == "" || o.force && !o.all:
	case c.ignored:
		return "", c.Container + ": the workload has Flux's ignore annotation" + advice
	// The plan refuses a named workload's lock, and a server audits that.
	case c.Locked && o.all:
		why = c.Container + ": the workload is locked"
		if c.lockedBy != "" {
			why += " by " + c.lockedBy
		}
		if c.lockReason != "" {
			why += " (" + strings.Join(strings.Fields(c.lockReason), " ") + ")"
		}
		return "", why + advice
	}
	return image, why
}

func (o *releaseOptions) namedImage(c standing) (image, why string) {
	named, current := manifest.SplitImage(o.image), manifest.SplitImage(c.Image)
	// The file keeps its own spelling of the name.
	named.Name = current.Name
	switch taken, known := c.takes(named.Tag); {
	case named.Tag == current.Tag && (named.Digest == "" || named.Digest == current.Digest):
		return "", ""
	case taken || o.force:
		return named.String(), ""
	case !known:
		return "", fmt.Sprintf("%s: the server finds no tag %s to hold against %s; use --force", c.Container, named.Tag, c.Policy)
	}
	return "", fmt.Sprintf("%s: %s does not match %s; use --force", c.Container, named.Tag, c.Policy)
}

func latestImage(c standing) (image, why string) {
	matching := func(t api.Tag) bool { return t.Matches }
	undated := func(t api.Tag) bool { return t.Matches && !t.Current && t.Built.IsZero() }
	byBuild := c.Policy != anyTag && !strings.HasPrefix(c.Policy, "semver:") && !c.Automated
	switch {
	case c.RegistryError != "":
		why = "the registry cannot be read: " + c.RegistryError
	case c.Next != "" && manifest.SplitImage(c.Next).Tag == c.Latest:
		// This one has the digest of a policy that pins.
		return c.Next, ""
	case c.LatestImage != "":
		return c.LatestImage, ""
	case c.Latest != "":
		why = "the digest of " + c.Latest + " cannot be read"
	case slices.Contains([]policy.Hold{policy.HoldBroken, policy.HoldUnknown, policy.HoldUnscannable}, c.Hold):
		why = c.Why
	case !slices.ContainsFunc(c.Tags, matching):
		why = "no tag matches " + c.Policy
	case !slices.ContainsFunc(c.Tags, func(t api.Tag) bool { return t.Current }) || byBuild && slices.ContainsFunc(c.Tags, undated):
		why = "no tag is known to be newer than the present one; name one with --update-image"
	default:
		return "", ""
	}
	return "", c.Container + ": " + why
}

// skippingRefusals restates operations on single workloads as ones on a
// selection, which skip what is locked or cannot be edited, and list it.
func skippingRefusals(operations []manifest.Operation) []manifest.Operation {
	type key struct{ image, container string }
	var grouped []manifest.Operation
	places := map[key]int{}
	for _, op := range operations {
		at, seen := places[key{op.Image, op.Container}]
		if !seen {
			at = len(grouped)
			places[key{op.Image, op.Container}] = at
			grouped = append(grouped, manifest.Operation{Action: op.Action, Image: op.Image, Container: op.Container})
		}
		grouped[at].Selection = append(grouped[at].Selection, manifest.Target{Workload: op.Workload, File: op.File})
	}
	return grouped
}
