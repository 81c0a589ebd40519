package main

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const codeUsage = "usage"

// usageError is a fault in the command line itself.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// asksForJSON reads a faulty command line again, since the first reading may have stopped before --json.
func asksForJSON(cmd *cobra.Command, args []string) (asked bool) {
	// Every line that audit prints is an event.
	if cmd.Flags().Lookup("json") == nil || cmd.Name() == "audit" {
		return false
	}
	lenient := pflag.NewFlagSet("", pflag.ContinueOnError)
	lenient.ParseErrorsAllowlist.UnknownFlags = true
	lenient.SetOutput(io.Discard)
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		lenient.FuncP(flag.Name, flag.Shorthand, "", func(value string) error {
			switch flag.Name {
			case "json":
				asked, _ = strconv.ParseBool(value)
			case "output", "output-format", "format":
				asked = asked || value == formatJSON
			}
			return nil
		})
		twin := lenient.Lookup(flag.Name)
		twin.NoOptDefVal, twin.Annotations = flag.NoOptDefVal, flag.Annotations
	})
	// The fault has been reported already.
	_, _ = lenient.Parse(args), readVariables(lenient)
	return asked
}

func init() {
	// Help lists commands in the order of a day's work.
	cobra.EnableCommandSorting = false
	cobra.AddTemplateFunc("plainSwitches", func(usages string) string {
		const clutter = "[=true|false]"
		return strings.ReplaceAll(usages, clutter, strings.Repeat(" ", len(clutter)))
	})
}

// takesSome wants at least one argument, which what describes.
func takesSome(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 || args[0] == "" {
			return usagef("%s needs %s", cmd.Name(), what)
		}
		return nil
	}
}

// takesOne wants exactly one. It never repeats an argument, which may be a secret.
func takesOne(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > 1 {
			return usagef("%s got %d arguments, and takes only %s", cmd.Name(), len(args), what)
		}
		return takesSome(what)(cmd, args)
	}
}

// takesNoWorkload catches an ID that was given as an argument.
func takesNoWorkload(_ *cobra.Command, args []string) error {
	if len(args) > 0 {
		return usagef("unexpected argument %q; a workload is named with --workload ID", args[0])
	}
	return nil
}

// suggestFlag adds the nearest flags to the error for an unknown one.
func suggestFlag(cmd *cobra.Command, err error) error {
	if explained := explainFluxctlFlag(cmd, err); explained != nil {
		return explained
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	typed := unknown.GetSpecifiedName()
	if rest := unknown.GetSpecifiedShortnames(); rest != "" {
		// The library would repeat the whole word, and -token=... contains a secret.
		return fmt.Errorf("unknown flag: -%s; long flags start with two dashes", typed)
	}
	var near []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden && (levenshtein.ComputeDistance(typed, flag.Name) <= 2 || len(typed) > 2 && strings.Contains(flag.Name, typed)) {
			near = append(near, "--"+flag.Name)
		}
	})
	if len(near) == 0 {
		return err
	}
	return fmt.Errorf("%w; did you mean %s?", err, strings.Join(near, " or "))
}
