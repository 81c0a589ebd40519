package main

import (
	"github.com/spf13/cobra"

	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/manifest"
)

func newPauseCommand() *cobra.Command {
	return pauseCommand(manifest.ActionPause, &cobra.Command{
		Use:   "pause",
		Short: "Pause all automation",
		Long: `Stop automation from offering or releasing anything, until 'intact resume'.
People can still release. The switch is kept in .intact.yaml at the repository's root.`,
		Example: `  intact pause --server http://127.0.0.1:8080 --message "Pause during the incident"`,
	})
}

func newResumeCommand() *cobra.Command {
	return pauseCommand(manifest.ActionResume, &cobra.Command{
		Use:     "resume",
		Short:   "Let paused automation go on",
		Example: `  intact resume --server http://127.0.0.1:8080`,
	})
}

func pauseCommand(action manifest.Action, cmd *cobra.Command) *cobra.Command {
	var options changeOptions
	options.addFlags(cmd)
	cmd.Args = cobra.NoArgs
	cmd.RunE = options.runE(func(cmd *cobra.Command, _ []string) (err error) {
		if options.server == "" {
			if options.directory, _, err = options.checkout(); err != nil {
				return err
			}
		}
		return options.apply(cmd, change.Request{Operations: []manifest.Operation{{Action: action}}})
	})
	return cmd
}
