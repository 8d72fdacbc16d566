// Command pikit-gen writes the files that are generated from the spec.
//
//	pikit-gen [-root DIR] [-check]
//
// With -check it writes nothing, and fails if a file is stale or orphaned.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/pikit-dev/pikit/gen"
)

func main() {
	root := flag.String("root", ".", "the project's folder")
	check := flag.Bool("check", false, "write nothing, and fail if a generated file is stale or orphaned")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(*root, *check); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(root string, check bool) error {
	files, err := gen.Generate(os.DirFS(root))
	if err != nil {
		return err
	}
	if !check {
		_, err := files.Write(root)
		return err
	}
	drift, err := files.Compare(os.DirFS(root))
	if err != nil || len(drift.Stale)+len(drift.Orphans) == 0 {
		return err
	}
	for _, path := range drift.Stale {
		fmt.Fprintln(os.Stderr, "stale:", path)
	}
	for _, path := range drift.Orphans {
		fmt.Fprintln(os.Stderr, "orphaned:", path)
	}
	return errors.New("`go generate ./...` brings them up to date")
}
