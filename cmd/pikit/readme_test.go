package main

import (
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"testing"
)

func TestTheReadmeShowsWhatHappens(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("its commands are for a POSIX shell")
	}
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	shown := regexp.MustCompile("(?m)^\\$ (.*)\n((?:[^$`].*\n)*)").FindAllStringSubmatch(string(readme), -1)
	for _, example := range shown {
		cmd := exec.Command("sh", "-c", example[1])
		cmd.Dir = "../.."
		if got, err := cmd.CombinedOutput(); err != nil || string(got) != example[2] {
			t.Errorf("%s gave %v and\n%s", example[1], err, got)
		}
	}
	if len(shown) == 0 {
		t.Error("the README shows no command")
	}
}
