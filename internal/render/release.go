package render

// Release is what a HelmRelease, or an Application's helm settings, ask of a chart.
// The chart is the folder at its root's path, or its root's remote if that is no git repository.
type Release struct {
	Name, Namespace string
	// ValuesFiles take the place of the chart's own values.yaml, as Flux's do. They start at the top of the chart's source.
	ValuesFiles        []string
	IgnoreMissingFiles bool
	// Values go over the chart's own, in order.
	Values []Values
	// Unknown has a sentence for each source of values that git does not know.
	Unknown []string
}

// Values is one layer: a file of the repository, YAML text, or one assignment in the syntax of Helm's --set.
type Values struct {
	File, Text     string
	Set, SetString string
}
