package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestCheckFailsOnDriftAndWritesNothing(t *testing.T) {
	root := t.TempDir()
	if err := os.CopyFS(filepath.Join(root, "spec"), os.DirFS("../../spec")); err != nil {
		t.Fatal(err)
	}
	if run(root, true) == nil {
		t.Error("the check passed with files missing")
	} else if _, err := os.Stat(filepath.Join(root, "api")); err == nil {
		t.Error("the check wrote files")
	}
	for _, check := range []bool{false, true} {
		if err := run(root, check); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Link(filepath.Join(root, "api/pi/types.go"), filepath.Join(root, "api/pi/orphan.go")); err != nil {
		t.Fatal(err)
	}
	if run(root, true) == nil {
		t.Error("the check passed with an orphan")
	}
}
