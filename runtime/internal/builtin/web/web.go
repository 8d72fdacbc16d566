// Package web provides the web globals that Node has, and the Node modules that
// export them.
package web

import (
	"crypto/rand"
	"embed"
	"runtime"
	"time"

	"github.com/pikit-dev/pikit/api/platform"
	"github.com/pikit-dev/pikit/runtime/internal/builtin/web/subtle"
	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
)

//go:embed js
var files embed.FS

// Library returns the globals and modules.
func Library() *engine.Library {
	globals := engine.GlobalsIn(map[string][]string{
		"abort":             {"AbortController", "AbortSignal"},
		"blob":              {"Blob", "File"},
		"fetch/fetch":       {"fetch"},
		"fetch/form-data":   {"FormData"},
		"fetch/headers":     {"Headers"},
		"fetch/request":     {"Request"},
		"fetch/response":    {"Response"},
		"streams/codecs":    {"TextEncoderStream", "TextDecoderStream", "CompressionStream", "DecompressionStream"},
		"streams/queue":     {"CountQueuingStrategy", "ByteLengthQueuingStrategy"},
		"streams/readable":  {"ReadableStream", "ReadableStreamDefaultReader", "ReadableStreamBYOBReader"},
		"streams/source":    {"ReadableStreamDefaultController", "ReadableByteStreamController"},
		"streams/transform": {"TransformStream", "TransformStreamDefaultController"},
		"streams/writable":  {"WritableStream", "WritableStreamDefaultController", "WritableStreamDefaultWriter"},
		"channel":           {"MessageChannel", "MessagePort", "MessageEvent", "BroadcastChannel"},
		"navigator":         {"navigator"},
		"subtle/key":        {"CryptoKey"},
		"subtle/subtle":     {"SubtleCrypto"},
		"websocket":         {"WebSocket", "CloseEvent"},
		"clone":             {"structuredClone"},
		"crypto":            {"crypto", "Crypto"},
		"encoding":          {"TextEncoder", "TextDecoder", "atob", "btoa"},
		"event":             {"Event", "CustomEvent"},
		"exception":         {"DOMException"},
		"microtask":         {"queueMicrotask"},
		"performance":       {"performance", "Performance"},
		"search-params":     {"URLSearchParams"},
		"target":            {"EventTarget"},
		"timeline":          {"PerformanceEntry", "PerformanceMark", "PerformanceMeasure", "PerformanceObserver", "PerformanceObserverEntryList"},
		"whatwg-url":        {"URL"},
	})
	return &engine.Library{
		Name: "web", Files: files, Modules: engine.ModulesIn(files, platform.Modules()), Globals: globals,
		Natives: map[string]func(*engine.Engine) any{
			"web/host": hostModule, "web/text": textModule, "web/url": urlModule, "web/fetch": fetchModule,
			"web/subtle": subtle.Module, "web/socket": socketModule,
		},
	}
}

// hostModule is "native:web/host".
func hostModule(*engine.Engine) any {
	origin := time.Now()
	return map[string]any{
		"windows":    runtime.GOOS == "windows",
		"processors": runtime.NumCPU(),
		"timeOrigin": float64(origin.UnixMicro()) / 1000,
		"now":        func() float64 { return float64(time.Since(origin)) / float64(time.Millisecond) },
		"fillRandom": func(data []byte) { _, _ = rand.Read(data) }, // it never fails
	}
}
