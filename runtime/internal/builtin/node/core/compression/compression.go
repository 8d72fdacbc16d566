// Package compression is the Go half of node:zlib.
package compression

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"hash/crc32"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/dop251/goja"
	"github.com/klauspost/compress/zstd"

	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
)

// Module is "native:core/zlib", which js/zlib/native.d.ts describes.
func Module(e engine.Host) any {
	return map[string]any{
		"crc32": func(sum uint32, data []byte) uint32 { return crc32.Update(sum, crc32.IEEETable, data) },
		"newEncoder": func(format string, level int, dictionary []byte) map[string]any {
			return newEncoder(e, format, level, bytes.Clone(dictionary))
		},
		"newDecoder": func(format string, dictionary []byte) map[string]any {
			return newDecoder(e, format, bytes.Clone(dictionary))
		},
	}
}

type compressor interface {
	io.WriteCloser
	Flush() error
}

func newCompressor(to io.Writer, format string, level int, dictionary []byte) (compressor, error) {
	switch format {
	case "gzip":
		return gzip.NewWriterLevel(to, level)
	case "deflate":
		return zlib.NewWriterLevelDict(to, level, dictionary)
	case "zstd":
		return zstd.NewWriter(to, zstd.WithEncoderLevel(zstd.EncoderLevelFromZstd(level)),
			zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))
	case "brotli":
		return brotli.NewWriterLevel(to, level), nil
	}
	return flate.NewWriterDict(to, level, dictionary)
}

func newEncoder(e engine.Host, format string, level int, dictionary []byte) map[string]any {
	var output bytes.Buffer
	writer, err := newCompressor(&output, format, level, dictionary)
	e.Check(err)
	drain := func(err error) goja.ArrayBuffer {
		e.Check(err)
		defer output.Reset()
		return e.Runtime().NewArrayBuffer(append([]byte{}, output.Bytes()...))
	}
	return map[string]any{
		"write": func(data []byte) goja.ArrayBuffer {
			_, err := writer.Write(data)
			return drain(err)
		},
		"flush":  func() goja.ArrayBuffer { return drain(writer.Flush()) },
		"finish": func() goja.ArrayBuffer { return drain(writer.Close()) },
	}
}
