package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// usageError is a fault in the command line itself.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

const anyNumber = math.MaxInt

// takes counts a command's arguments. It never repeats one, as it may be a secret.
func takes(least, most int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least || slices.Contains(args[:least], ""):
			return usagef("%s needs %s", cmd.Name(), what)
		case len(args) > most:
			return usagef("%s got %d arguments, and takes only %s", cmd.Name(), len(args), what)
		}
		return nil
	}
}

// suggestFlag adds the nearest flags to the error for an unknown one.
func suggestFlag(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	typed := unknown.GetSpecifiedName()
	if rest := unknown.GetSpecifiedShortnames(); rest != "" {
		// The library would repeat the whole word, and -token=... holds a secret.
		return fmt.Errorf("unknown flag: -%s; long flags start with two dashes", typed)
	}
	var near []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if levenshtein.ComputeDistance(typed, flag.Name) <= 2 || len(typed) > 2 && strings.Contains(flag.Name, typed) {
			near = append(near, "--"+flag.Name)
		}
	})
	if len(near) == 0 {
		return err
	}
	return fmt.Errorf("%w; did you mean %s?", err, strings.Join(near, " or "))
}
