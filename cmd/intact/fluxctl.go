package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// An alias is a spelling of fluxctl's. It reads no variable, so that an
// INTACT_URL or a lock's INTACT_MESSAGE cannot change what another command does.
const aliasAnnotation = "alias"

func markAlias(flags *pflag.FlagSet, name string) {
	must(flags.SetAnnotation(name, aliasAnnotation, []string{}))
}

func isAlias(flag *pflag.Flag) bool { return flag.Annotations[aliasAnnotation] != nil }

// addAlias lets name stand for the target flag, with the shorthand if that is free.
func addAlias(flags *pflag.FlagSet, name, shorthand, target string) {
	addHidden(flags, name, shorthand, func(value string) error { return flags.Set(target, value) })
}

func addHidden(flags *pflag.FlagSet, name, shorthand string, set func(string) error) {
	if flags.ShorthandLookup(shorthand) != nil {
		shorthand = ""
	}
	flags.FuncP(name, shorthand, "", set)
	must(flags.MarkHidden(name))
	markAlias(flags, name)
}

func addOutputFlag(flags *pflag.FlagSet) {
	set := func(format string) error {
		if format != "json" && format != "tab" {
			return errors.New("the format is json or tab")
		}
		return flags.Set("json", fmt.Sprint(format == "json"))
	}
	addHidden(flags, "output-format", "o", set)
	addHidden(flags, "output", "", set)
}

// addCauseAliases takes what fluxctl sends with every change, where the command has no such flag.
func addCauseAliases(cmd *cobra.Command) {
	flags := cmd.Flags()
	if flags.Lookup("message") == nil {
		addAlias(flags, "message", "m", "commit-message")
		flags.Lookup("commit-message").Usage += "; also -m, --message"
	}
	if flags.Lookup("user") == nil {
		addHidden(flags, "user", "", func(string) error {
			warn(cmd, "--user has no effect here: a server records who is signed in")
			return nil
		})
	}
	// What was skipped is always listed.
	flags.CountP("verbose", "v", "")
	must(flags.MarkHidden("verbose"))
	markAlias(flags, "verbose")
}

const (
	noCluster = "Intact does not talk to a cluster; give the address of an Intact server as --server URL"
	noWatch   = "Intact sees git and not the cluster, so it cannot watch a rollout; use 'kubectl rollout status'"
)

var (
	errOneDash      = errors.New("unknown flag: -token; long flags start with two dashes")
	errNoWorkloadID = errors.New("-w and --workload need an ID. If you meant fluxctl's --watch: " + noWatch)
)

// tokenValue refuses what -t makes of a mistyped -token, before the secret is taken for an argument and repeated.
type tokenValue string

func (v *tokenValue) String() string { return string(*v) }
func (v *tokenValue) Type() string   { return "string" }

func (v *tokenValue) Set(value string) error {
	if start, _, _ := strings.Cut(value, "="); start == "oken" {
		return errOneDash
	}
	*v = tokenValue(value)
	return nil
}

// explainFluxctlFlag returns a better error than the library's for a flag of fluxctl's, or nil.
func explainFluxctlFlag(cmd *cobra.Command, err error) error {
	if errors.Is(err, errOneDash) {
		return errOneDash
	}
	if bare, ok := errors.AsType[*pflag.ValueRequiredError](err); ok && cmd.Name() == "release" && bare.GetSpecifiedName() == "w" {
		return errNoWorkloadID
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return nil
	}
	var why string
	switch unknown.GetSpecifiedName() {
	case "watch":
		why = noWatch
	case "interactive":
		why = "see the preview with --dry-run, and narrow the release with --workload, --exclude or --container"
	case "k8s-fwd-ns", "k8s-fwd-labels", "context":
		why = noCluster
	case "timeout":
		why = "a command waits for the server's answer, for up to six minutes"
	default:
		return nil
	}
	return fmt.Errorf("fluxctl's --%s is not supported: %s", unknown.GetSpecifiedName(), why)
}
