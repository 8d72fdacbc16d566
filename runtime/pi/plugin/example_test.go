package plugin_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/pikit-dev/pikit/runtime/pi/plugin"
)

func ExampleStore_Import() {
	dataDir, err := os.MkdirTemp("", "pikit")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dataDir)
	store, _ := plugin.Open(dataDir)

	imported, err := store.Import(context.Background(), "testdata/hello.ts", plugin.Consent{Confirm: plugin.GrantAll},
		plugin.NPM{})
	fmt.Println(imported.ID, imported.Grants, err)

	// Give active.Extensions to a session as its paths.
	active, err := store.Activate(".")
	fmt.Println(len(active.Extensions), err)
	// Output:
	// imported.hello [agent.extension] <nil>
	// 1 <nil>
}
