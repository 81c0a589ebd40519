package terminal

import (
	"strings"

	"github.com/intact/intact/internal/model"
)

// advice words each remedy for the command line.
var advice = map[model.Remedy]string{
	model.RemedyForce:           "use --force",
	model.RemedyForceByName:     "name it with --workload, and use --force",
	model.RemedyName:            "to move it all the same, name it with --workload",
	model.RemedyOverride:        "use --override to change it in the environment's own overlay",
	model.RemedyPickFile:        "pick one with --file",
	model.RemedyPickID:          "give its full ID, and --file if that repeats",
	model.RemedyPickContainer:   "pick one with --container",
	model.RemedyPickChart:       "pick one with --chart",
	model.RemedyPickEnvironment: "pick one with --env",
	model.RemedyPickNamespace:   "say which one to leave with --from",
	model.RemedyPickRepository:  "pick one with --repository",
	model.RemedyPickImage:       "name one with --update-image",
	model.RemedyListWorkloads:   "`intact list` shows the workloads",
}

// Explain is a refusal's text with its remedy, which goes at the end of the first line.
func Explain(refusal string, remedy model.Remedy) string {
	first, rest, more := strings.Cut(refusal, "\n")
	switch {
	case advice[remedy] == "":
		return refusal
	case remedy == model.RemedyForce && !strings.Contains(first, "; "):
		first += "; " + advice[remedy] + " to go ahead all the same"
	case remedy == model.RemedyForce:
		// A guard has said what to do in place of forcing.
		first += ", or " + advice[remedy]
	default:
		first += "; " + advice[remedy]
	}
	if more {
		return first + "\n" + rest
	}
	return first
}

func explainSkip(skip model.Skip) string {
	if advice[skip.Remedy] == "" {
		return skip.Reason
	}
	return skip.Reason + "; " + advice[skip.Remedy]
}
