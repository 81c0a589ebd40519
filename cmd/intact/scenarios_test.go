package main

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// Each scenario is a small repository, some commands, and what must hold after them.
func TestScenarios(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob("../../testdata/scenarios/*/*.txtar")
	if err != nil || len(files) == 0 {
		t.Fatalf("no scenario was found: %v", err)
	}
	testscript.Run(t, testscript.Params{Files: files, Setup: func(env *testscript.Env) error {
		env.Vars = append(env.Vars, "INTACT_OFFLINE=true", "INTACT_CACHE_DIR="+t.TempDir(), "HOME="+env.WorkDir, "GIT_CONFIG_NOSYSTEM=1",
			"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
		return nil
	}})
}
