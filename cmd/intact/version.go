package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is what Go recorded at the build: a tag, or else the commit's time and hash.
func version() string {
	release := "(unknown)"
	if build, ok := debug.ReadBuildInfo(); ok {
		release = build.Main.Version
	}
	return fmt.Sprintf("%s %s %s/%s", release, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

// addVersion gives both "intact version" and "intact --version".
func addVersion(root *cobra.Command) {
	root.Version = version()
	// Declared here, the flag does not take -v as well.
	root.Flags().Bool("version", false, "print the version")
	addGroup(root, "About Intact:", &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  intact version",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "intact version", root.Version)
			return err
		},
	})
}
