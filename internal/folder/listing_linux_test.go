package folder

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/intact/intact/internal/filetree"
)

func TestANameThatIsNotUTF8IsAProblemAndStopsNothing(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, map[string]string{"caf\xe9/a.yaml": "a: 1\n", "d\xe9j\xe0.yaml": "a: 1\n", "plain.yaml": "a: 1\n"})
	opened, err := Open(dir)
	check(t, err)
	index, err := opened.Snapshot(t.Context())
	check(t, err)
	if len(index.Problems) != 2 || !index.IsManifest("plain.yaml") {
		t.Fatalf("got the problems %q", index.Problems)
	}
	for _, problem := range index.Problems {
		if problem.Message != "its name is not valid UTF-8; rename it" {
			t.Errorf("got %q", problem)
		}
	}
}

func TestFoldersThatComeAndGoDoNotFailAListing(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, map[string]string{"plain.yaml": "a: 1\n"})
	churned := make(chan struct{})
	go func() {
		defer close(churned)
		for range 20 {
			for i := range 20 {
				_ = os.MkdirAll(filepath.Join(dir, "build", fmt.Sprint(i), "a"), 0o755)
			}
			_ = os.RemoveAll(filepath.Join(dir, "build"))
		}
	}()
	defer func() { <-churned }()
	for {
		_, err := filetree.Dir(dir).Files()
		check(t, err)
		select {
		case <-churned:
			return
		default:
		}
	}
}
