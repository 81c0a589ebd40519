package main

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/terminal"
)

func newRedactCommand() *cobra.Command {
	var from source
	var reason string
	cmd := &cobra.Command{
		Use:   "redact NUMBER --reason TEXT --server URL",
		Short: "As an admin, remove an event's words, preview and patch for good",
		Long: `Remove the summary, message, reason, detail, preview and patch of an event, and of the
other events of its change. The redaction is an event itself, and the log still verifies.`,
		Example: `  intact audit redact 412 --reason 'It shows a password' --server https://intact.example.com`,
		Args:    cobra.ExactArgs(1),
		RunE: from.runE(func(cmd *cobra.Command, args []string) error {
			id, err := strconv.ParseInt(args[0], 10, 64)
			if err != nil {
				return usagef("an event's number is its \"id\" in JSON, not %q", args[0])
			}
			client, err := from.client()
			if err != nil {
				return err
			}
			record, err := client.Redact(cmd.Context(), id, reason)
			if err != nil {
				return err
			}
			return show(cmd, from.json, record, func(p *terminal.Printer, record api.Event) { p.Events([]api.Event{record}) })
		}),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "the `text` that the audit log records")
	from.addServerFlags(cmd)
	return cmd
}
