package live

import (
	"strings"
	"testing"
)

func TestUploadRefusesABadName(t *testing.T) {
	t.Parallel()
	for _, name := range []string{" ", "prod\neu", strings.Repeat("a", maxNameLength+1)} {
		if err := new(Tracker).Upload(t.Context(), name, nil); err == nil || !strings.Contains(err.Error(), "needs a name") {
			t.Errorf("%q: got %v", name, err)
		}
	}
}
