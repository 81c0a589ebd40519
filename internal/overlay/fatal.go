package overlay

import (
	"io"
	"log"
	"runtime"
	"strings"
)

// fatalTrap is the standard logger's output. Kustomize meets some input with log.Fatal, which
// writes and then ends the process. A panic during that write is one that a build recovers from.
type fatalTrap struct{ io.Writer }

// trapFatal comes before each use of kustomize, since the program may have set another output.
func trapFatal() {
	if _, set := log.Writer().(fatalTrap); !set {
		log.SetOutput(fatalTrap{log.Writer()})
	}
}

func (t fatalTrap) Write(message []byte) (int, error) {
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers[:])])
	for fatal, more := false, true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if fatal && strings.HasPrefix(frame.Function, "sigs.k8s.io/kustomize/") {
			panic(strings.TrimLeft(string(message), "0123456789/:. ")) // without the time
		}
		fatal = strings.HasPrefix(frame.Function, "log.Fatal")
	}
	return t.Writer.Write(message)
}
