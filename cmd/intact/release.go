package main

import (
	"github.com/spf13/cobra"

	"github.com/intact/intact/internal/automation"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/internal/registry"
)

type releaseOptions struct {
	changeOptions
	chosen targets
	update op.Update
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
	flags.BoolVar(&o.update.All, "all", false, "release to every workload")
	flags.StringArrayVar(&o.update.Exclude, "exclude", nil, "leave out every workload with this `ID`; repeatable")
	flags.StringVar(&o.update.Container, "container", "", "release only to the containers with this `name`")
	flags.StringVarP(&o.update.Image, "update-image", "i", "", "the image to release, as a `REF` like nginx:1.27.3; also --image")
	addAlias(flags, "image", "", "update-image")
	flags.BoolVar(&o.update.Latest, "update-all-images", false, "release the newest tag that each container's policy takes")
	flags.BoolVarP(&o.force, "force", "f", false, "override a freeze, a closed window, a named workload's lock or ignore, and the policy for a named image")
	must(cmd.RegisterFlagCompletionFunc("exclude", complete(workloadIDs)))
	must(cmd.RegisterFlagCompletionFunc("container", complete(o.chosen.containerNames)))
	must(cmd.RegisterFlagCompletionFunc("update-image", completeStart(o.chosen.imageNames)))
	o.addFlags(cmd)
	o.addEnvironmentFlags(cmd)
	showRegistryFlags(flags, true)
	return cmd
}

func (o *releaseOptions) release(cmd *cobra.Command) (err error) {
	u := o.update
	switch image, err := model.ParseImage(u.Image); {
	case u.Latest == (u.Image != ""):
		return usagef("give one of --update-image REF and --update-all-images")
	case u.All == o.chosen.given():
		return usagef("give either --workload ID (or INTACT_WORKLOAD) or --all")
	case o.force && u.All && u.Latest:
		return usagef("--force does not go with --all and --update-all-images together; name the workloads or the image")
	case err == nil && image.Tag == "":
		return usagef("%s has no tag; add one, or give --update-all-images for the newest", u.Image)
	case o.force && u.All:
		warn(cmd, "under --all, --force overrides no lock and no ignore; name such a workload with --workload")
	case o.force && u.Latest:
		warn(cmd, "under --update-all-images, --force overrides no policy; name the image with --update-image")
	}
	for i, id := range u.Exclude {
		u.Exclude[i] = o.chosen.qualified(id)
	}
	if u.Namespace = o.chosen.namespace; !u.All {
		if u.Workloads, err = o.chosen.list(); err != nil {
			return err
		}
	}
	if u.Latest && o.server == "" {
		client, err := registry.New(o.cache.registry)
		if err != nil {
			return usageError{err}
		}
		o.images = &automation.Direct{Client: client}
	}
	return o.apply(cmd, u)
}
