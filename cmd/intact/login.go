package main

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"github.com/intact/intact/internal/terminal"
)

func newLoginCommand() *cobra.Command {
	var from source
	cmd := &cobra.Command{
		Use:   "login LINK",
		Short: "Trade a one-time admin link for a token",
		Long: `Trade the one-time admin link in a server's log for a token, and print the token.

Intact stores it nowhere: give it to other commands as INTACT_TOKEN or --token.
A server on loopback needs no token.`,
		Example: `  export INTACT_SERVER=https://intact.example.com
  export INTACT_TOKEN="$(intact login 'https://intact.example.com/login?token=...')"`,
		Args: takesOne("the one-time admin link from the server's log"),
		RunE: func(cmd *cobra.Command, args []string) error {
			link, err := url.Parse(strings.TrimSpace(args[0]))
			if err != nil || link.Host == "" || link.Query().Get("token") == "" {
				return usagef("the link must look like https://intact.example.com/login?token=...; copy it whole from the server's log")
			}
			from.server = cmp.Or(from.server, link.Scheme+"://"+link.Host+strings.TrimSuffix(link.EscapedPath(), "/login"))
			client, err := from.client()
			if err != nil {
				return err
			}
			session, err := client.SignIn(cmd.Context(), link.Query().Get("token"))
			if err != nil {
				return err
			}
			return say(cmd, func(p *terminal.Printer) {
				if p.Width > 0 {
					p.Linef("Signed in. To use this server from this shell, run:")
					p.Linef("  export INTACT_SERVER=%s INTACT_TOKEN=%s", client.URL(), session.Token)
				} else {
					p.Linef("%s", session.Token)
				}
			})
		},
	}
	cmd.Flags().StringVar(&from.server, "server", "", "the server's `URL`, if it cannot be reached at the link's address")
	return cmd
}
