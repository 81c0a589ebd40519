package main

import (
	"github.com/spf13/cobra"

	"github.com/intact/intact/internal/access"
	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/auth"
	"github.com/intact/intact/internal/terminal"
)

// ask completes a command that makes one call to a server and prints the answer.
func ask[Answer any](cmd *cobra.Command, call func(*cobra.Command, *api.Client, []string) (Answer, error), draw func(*terminal.Printer, Answer)) *cobra.Command {
	var from source
	cmd.RunE = from.runE(func(cmd *cobra.Command, args []string) error {
		client, err := from.client()
		if err != nil {
			return err
		}
		answer, err := call(cmd, client, args)
		if err != nil {
			return err
		}
		return show(cmd, from.json, answer, draw)
	})
	from.addServerFlags(cmd)
	return cmd
}

func newRepositoriesCommand() *cobra.Command {
	return ask(&cobra.Command{
		Use:     "repositories --server URL",
		Short:   "List a server's repositories and their health",
		Example: `  intact repositories --server https://intact.example.com`,
		Args:    cobra.NoArgs,
	}, func(cmd *cobra.Command, client *api.Client, _ []string) (api.RepositoryList, error) {
		return client.Repositories(cmd.Context())
	}, (*terminal.Printer).Repositories)
}

func newApproveChangeCommand() *cobra.Command {
	return ask(&cobra.Command{
		Use:   "approve CHANGE --server URL",
		Short: "Be the second person for a colleague's change",
		Long: `Approve exactly the bytes of a proposal, and leave the commit to whoever confirms it.
'intact commit' by a second person approves and commits in one step.`,
		Example: `  intact commit k3v7q2xw5mzr4t6a --server https://intact.example.com --dry-run
  intact approve k3v7q2xw5mzr4t6a --server https://intact.example.com`,
		Args: takesChange,
	}, func(cmd *cobra.Command, client *api.Client, args []string) (api.Change, error) {
		return client.Approve(cmd.Context(), changeID(args[0]))
	}, func(p *terminal.Printer, c api.Change) {
		p.Linef("Change %s is approved: %s", c.ID, c.Summary)
		p.Review(c)
	})
}

func newTokenCommand() *cobra.Command {
	cmd := ask(&cobra.Command{
		Use:     "token --server URL",
		Aliases: []string{"tokens"},
		Short:   "List, create or revoke API tokens",
		Example: `  intact token --server https://intact.example.com
  intact token create 'release pipeline' --role operator --path apps/shop --days 90
  intact token revoke x7k2m4q6zr`,
		Args: cobra.NoArgs,
	}, func(cmd *cobra.Command, client *api.Client, _ []string) (api.TokenList, error) {
		return client.Tokens(cmd.Context())
	}, (*terminal.Printer).Tokens)
	cmd.AddCommand(newCreateTokenCommand(), ask(&cobra.Command{
		Use:     "revoke ID --server URL",
		Short:   "End a token at once",
		Example: `  intact token revoke x7k2m4q6zr --server https://intact.example.com`,
		Args:    takesOne("a token's ID; 'intact token' shows the IDs"),
	}, func(cmd *cobra.Command, client *api.Client, args []string) (api.Token, error) {
		return client.RevokeToken(cmd.Context(), args[0])
	}, func(p *terminal.Printer, token api.Token) { p.Linef("The token %q is revoked.", token.Name) }))
	return cmd
}

func newCreateTokenCommand() *cobra.Command {
	var request api.TokenRequest
	cmd := ask(&cobra.Command{
		Use:   "create NAME --server URL",
		Short: "Make a token, and print its secret once",
		Long: `Make a token that acts as you, within its scope and never beyond your own roles.

A token cannot make another. Where people sign in by OIDC, make one on the Account page.`,
		Example: `  intact token create 'release pipeline' --role operator --repository fleet --namespace shop`,
		Args:    takesOne("a name for the token"),
	}, func(cmd *cobra.Command, client *api.Client, args []string) (api.Token, error) {
		if request.Name = args[0]; client.Repository != "" {
			request.Repositories = []string{client.Repository}
		}
		// An empty limit, as from an unset variable, would not be sent, and so be no limit.
		if err := request.Validate(); err != nil {
			return api.Token{}, err
		}
		return client.CreateToken(cmd.Context(), request)
	}, func(p *terminal.Printer, token api.Token) { p.Linef("%s", token.Secret) })
	flags := cmd.Flags()
	flags.StringVar((*string)(&request.Role), "role", string(access.Viewer), "viewer, operator or admin")
	flags.StringSliceVar(&request.Paths, "path", nil, "only this file or `folder`; repeatable")
	flags.StringSliceVar(&request.Namespaces, "namespace", nil, "only this `namespace`; repeatable")
	flags.IntVar(&request.Days, "days", auth.DefaultTokenDays, "the `days` until it expires")
	return cmd
}
