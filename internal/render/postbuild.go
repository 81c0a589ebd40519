package render

// PostBuild is what Flux does to each object once kustomize has built it.
type PostBuild struct {
	// Variables have their values from git.
	Variables map[string]string
	// Unknown names the variables whose values git does not know, or are a Secret's. They stay as they are written.
	Unknown []string
	// Open is set when any other variable may be defined too, by a source that is not in git.
	Open bool
	// Always substitutes even with no variable.
	Always bool
	// Labels and Annotations are those of commonMetadata.
	Labels, Annotations map[string]string
}
