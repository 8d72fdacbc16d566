package coretools

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
)

func TestTurnsOnOneFileComeInOrderWhateverItIsCalled(t *testing.T) {
	dir := t.TempDir()
	if err := os.Symlink(".", filepath.Join(dir, "link")); err != nil {
		t.Skip(err)
	}
	synctest.Test(t, func(t *testing.T) {
		began := make(chan string, 4)
		take := func(name string) *Turn {
			turn := Enqueue(filepath.Join(dir, name))
			go func() {
				turn.Wait(t.Context())
				began <- name
			}()
			synctest.Wait()
			return turn
		}
		first, abandoned := take("new"), Enqueue(filepath.Join(dir, "new"))
		defer take("link/new").Done()
		defer take("other").Done()
		abandoned.Done()
		synctest.Wait()
		if got := []string{<-began, <-began}; !slices.Equal(got, []string{"new", "other"}) || len(began) > 0 {
			t.Fatalf("%v and %d more have begun", got, len(began))
		}
		first.Done()
		if got := <-began; got != "link/new" {
			t.Errorf("%s began", got)
		}
	})
}
