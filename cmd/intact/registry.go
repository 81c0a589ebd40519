package main

import (
	"github.com/spf13/pflag"

	"github.com/intact/intact/internal/registry"
)

func addRegistryFlags(flags *pflag.FlagSet, config *registry.Config) {
	flags.StringSliceVar(&config.Insecure, "insecure-registry", nil, "a registry `host` that may use plain HTTP or an unverified certificate; repeatable")
	flags.StringSliceVar(&config.CAFiles, "registry-ca", nil, "a PEM `file` of certificate authorities to trust for registries; repeatable")
	flags.Float64Var(&config.RequestsPerSecond, "registry-rate", 20, "the most `requests` a second to send to each registry")
}

// showRegistryFlags keeps them out of the help of commands that seldom need them.
func showRegistryFlags(flags *pflag.FlagSet, shown bool) {
	for _, name := range []string{"insecure-registry", "registry-ca", "registry-rate"} {
		flags.Lookup(name).Hidden = !shown
	}
}
