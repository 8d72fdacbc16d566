package network_test

import (
	"fmt"
	"net"
	"os"
	"testing"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/builtin/node/network"
	"github.com/pikit-dev/pikit/runtime/internal/builtin/node/osio/osiotest"
)

const tasks = "testdata/engine/tasks.mjs"

func TestExportsAreThoseOfTheSpec(t *testing.T) { osiotest.CheckExports(t, network.Library(), nil) }

func TestCloseReleasesSockets(t *testing.T) {
	t.Setenv("PARITY_CERTIFICATES", certificates(t))
	host := osiotest.Start(t, tasks)
	must(net.Listen("tcp", "127.0.0.1:0")).Close() // Go's poller keeps descriptors from its first use
	before := osiotest.OpenDescriptors(t)
	port := host.Call("leaveOpen")
	host.Close()

	osiotest.Equal(t, "descriptors", osiotest.OpenDescriptors(t), before)
	osiotest.Equal(t, "files left by Unix sockets", len(must(os.ReadDir(host.Dir))), 0)
	osiotest.Equal(t, "reports", host.Reports, nil)
	must(net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))).Close()
}

func TestCallbacksRunInTheInvocationThatStartedThem(t *testing.T) {
	host := osiotest.Start(t, tasks)
	host.Call("listen")
	var results []api.Value
	for _, call := range [][2]string{{"first", "/"}, {"second", "/"}, {"third", "/throw"}} {
		results = append(results, must(host.Try(host.Scope(call[0]), "get", call[1])))
	}
	host.Close()
	osiotest.Equal(t, "whether the socket was reused, or the error", results, []api.Value{false, true, "ECONNRESET"})
	osiotest.Equal(t, "reports", host.Reports,
		[]string{"first uncaught in the response", "second uncaught in the response", "listen uncaught in the handler"})
}

// Both the client and the server run on the engine.
func BenchmarkRequest(b *testing.B) {
	host := osiotest.Start(b, tasks)
	host.Call("listen")
	host.Call("getMany", 1.0)
	b.ResetTimer()
	host.Call("getMany", float64(b.N))
	b.StopTimer()
}
