package network

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
)

const testMaxHead = 400

// transcript parses input in pieces of the given size. Bodies are written as they are, so that their pieces join.
func transcript(input []byte, responses bool, size int) string {
	var out strings.Builder
	p := &parser{responses: responses, maxHead: testMaxHead}
	for piece := range slices.Chunk(input, size) {
		p.push(piece)
		for {
			event, err := p.next()
			if err != nil {
				return out.String() + "<malformed>"
			} else if event == nil {
				break
			} else if body, ok := event.([]byte); ok {
				out.Write(body)
			} else {
				fmt.Fprintf(&out, "<%#v>", event)
			}
		}
	}
	return out.String()
}

func FuzzParserIgnoresHowInputIsSplit(f *testing.F) {
	for _, seed := range []string{
		"GET / HTTP/1.1\r\nHost: h\r\n\r\n\r\nPOST /a HTTP/1.0\r\nContent-Length: 2\r\n\r\nabGET",
		"PUT / HTTP/1.1\r\nTransfer-Encoding: gzip, chunked\r\n\r\n2;x\r\nab\r\n0\r\nT: 1\r\n\r\n",
		"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200\r\n\r\nuntil the end",
		"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nffffffffffffffffff\r\n",
		"GET / HTTP/1.1\r\nX: " + strings.Repeat("x", testMaxHead),
		"\x16\x03\x01\n",
	} {
		f.Add([]byte(seed), strings.HasPrefix(seed, "HTTP"), uint8(0))
	}
	f.Fuzz(func(t *testing.T, input []byte, responses bool, size uint8) {
		whole, split := transcript(input, responses, len(input)+1), transcript(input, responses, int(size)+1)
		if whole != split {
			t.Errorf("whole: %q\nsplit: %q", whole, split)
		}
	})
}

func TestParserReadsWhatGoWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var wire bytes.Buffer
	var sent, received []string
	for i := range 200 {
		body := strings.Repeat("0\r\n\r\nGET / HTTP/1.1\r\n", random.IntN(3)*random.IntN(400))
		request, err := http.NewRequest(http.MethodPost, fmt.Sprint("http://h/", i), strings.NewReader(body))
		if random.IntN(2) == 0 && body != "" {
			request.ContentLength, request.Body = -1, io.NopCloser(bufio.NewReaderSize(strings.NewReader(body), 16))
		}
		if err != nil || request.Write(&wire) != nil {
			t.Fatal("the request could not be written")
		}
		sent = append(sent, request.URL.Path+body)
	}

	p, current := &parser{maxHead: testMaxHead}, ""
	for wire.Len() > 0 {
		p.push(wire.Next(1 + random.IntN(300)))
		for event, err := p.next(); event != nil || err != nil; event, err = p.next() {
			if err != nil {
				t.Fatal(err)
			}
			switch event := event.(type) {
			case head:
				current = event.target
			case []byte:
				current += string(event)
			case end:
				received = append(received, current)
			}
		}
	}
	if !slices.Equal(sent, received) {
		t.Errorf("%d requests were sent, and the %d received differ", len(sent), len(received))
	}
}
