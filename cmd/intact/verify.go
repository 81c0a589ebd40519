package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/terminal"
)

func newVerifyCommand() *cobra.Command {
	var from source
	var acknowledgement api.Acknowledgement
	cmd := &cobra.Command{
		Use:   "verify --server URL",
		Short: "Check the audit log's hash chain, and compare it with git",
		Long: `Check that no event was altered or removed, that each of Intact's commits has its
event, and that each such event has its commit. Any finding gives the exit status 1.

After a force-push this fails until an admin acknowledges it, which is an event too.
--acknowledge accepts all that is found at that moment. To accept only what you have read,
name each with --finding.`,
		Example: `  intact audit verify --server https://intact.example.com
  intact audit verify --server https://intact.example.com --acknowledge 'Removed a leaked key from history' --finding 3f9c2a7d41b8e605`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if acknowledgement.Findings != nil && !cmd.Flags().Changed("acknowledge") {
				return usagef("--finding needs --acknowledge and a reason")
			}
			var verdict api.Verification
			if err := from.runE(func(cmd *cobra.Command, _ []string) error {
				client, err := from.client()
				switch {
				case err != nil:
				case cmd.Flags().Changed("acknowledge"):
					verdict, err = client.Acknowledge(cmd.Context(), acknowledgement)
				default:
					verdict, err = client.Verify(cmd.Context())
				}
				return err
			})(cmd, nil); err != nil {
				return err
			}
			if err := show(cmd, from.json, verdict, (*terminal.Printer).Verification); err != nil || verdict.OK {
				return err
			}
			return errors.New("the audit log does not verify")
		},
	}
	cmd.Flags().StringVar(&acknowledgement.Reason, "acknowledge", "", "as an admin, accept a rewrite of history for this `reason`, then verify")
	cmd.Flags().StringArrayVar(&acknowledgement.Findings, "finding", nil, "with --acknowledge, accept only the finding with this `ID`; repeatable")
	// A variable left in a job's environment must not accept every later rewrite.
	markAlias(cmd.Flags(), "acknowledge")
	markAlias(cmd.Flags(), "finding")
	from.addServerFlags(cmd)
	return cmd
}
