package model

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/values/secret"
)

// Limits on what a server sends.
const (
	maxResponseBytes = 256 << 20
	maxRefusalBytes  = 64 << 10
	maxQuotedRunes   = 500
	defaultSilence   = 5 * time.Minute
)

// Endpoint is a model on a server that speaks OpenAI's chat completions.
// It does not retry, and follows no redirect.
type Endpoint struct {
	// URL is what comes before /chat/completions, such as http://localhost:8080/v1.
	URL string
	// Model is the server's name for the model.
	Model string
	// APIKey, if set, is sent as a bearer token. It never appears in an error, and
	// from the first request on it is masked in tool results and saved sessions.
	APIKey string
	// Silence is how long the server may send nothing. Zero is five minutes.
	Silence time.Duration
	// Transport makes the request. Nil is [http.DefaultTransport].
	Transport http.RoundTripper
	Compat    Compat
}

// Compat says how a server differs from the plainest kind.
type Compat struct {
	// Stores is set for a server that keeps conversations unless it is told not to.
	Stores bool
	// DeveloperRole sends the system prompt under the role "developer".
	DeveloperRole bool
	// MaxTokensField names the limit of a reply. Empty is max_completion_tokens.
	MaxTokensField string
	// NoUsage is set for a server that refuses stream_options, and NoEffort for one that refuses reasoning_effort.
	NoUsage, NoEffort bool
}

// Validate reports what is wrong with the URL or the model's name.
func (e Endpoint) Validate() error {
	_, err := e.address()
	return err
}

func (e Endpoint) address() (*url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(e.URL))
	switch {
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
		return nil, api.Errorf(api.InvalidArgument,
			"the endpoint must be an http or https URL, such as http://localhost:8080/v1")
	case address.User != nil:
		return nil, api.Errorf(api.InvalidArgument,
			"the endpoint's URL must hold no user or password; give an API key instead")
	case e.Model == "":
		return nil, api.Errorf(api.InvalidArgument, "the endpoint needs the name of a model")
	}
	const suffix = "/chat/completions"
	address.Path = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), suffix) + suffix
	return address, nil
}

// Complete implements [Client]. A refusal is a [*StatusError], and a stream
// that ends early is [ErrCutShort].
func (e Endpoint) Complete(ctx context.Context, request Request) (Reply, error) {
	address, err := e.address()
	if err != nil {
		return Reply{}, err
	}
	secret.HideKey(e.APIKey)
	payload, err := request.payload(e.Model, e.Compat)
	if err != nil {
		return Reply{}, err
	}
	x := &exchange{Endpoint: e, request: request, address: address}
	if x.body, err = api.MarshalJSON(payload); err != nil {
		return Reply{}, fmt.Errorf("the request's payload is not JSON: %w", err)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	x.Silence = cmp.Or(e.Silence, defaultSilence)
	x.watchdog = time.AfterFunc(x.Silence, func() {
		cancel(api.Errorf(api.TimedOut, "%s sent nothing for %s", address.Host, x.Silence))
	})
	defer x.watchdog.Stop()

	reply, err := x.run(ctx)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return reply, err
}

// exchange is one request. It stands between the client library and the
// network, where it puts in the payload and headers that the caller edited.
type exchange struct {
	Endpoint
	request  Request
	address  *url.URL
	body     []byte
	watchdog *time.Timer
	header   http.Header
}

func (x *exchange) run(ctx context.Context) (Reply, error) {
	config := openai.DefaultConfig(x.APIKey)
	config.BaseURL, config.HTTPClient = x.address.String(), x
	config.EmptyMessagesLimit = math.MaxUint // keep-alive comments may go on for as long as the model thinks
	stream, err := openai.NewClientWithConfig(config).CreateChatCompletionStream(ctx, openai.ChatCompletionRequest{})
	if err != nil {
		return Reply{}, x.explain(err)
	}
	defer stream.Close()
	return x.read(stream)
}

// Do implements openai.HTTPDoer.
func (x *exchange) Do(draft *http.Request) (*http.Response, error) {
	request, err := http.NewRequestWithContext(draft.Context(), http.MethodPost, x.address.String(),
		bytes.NewReader(x.body))
	if err != nil {
		return nil, err
	}
	request.Header = draft.Header
	for name, value := range x.request.Headers {
		request.Header.Del(name)
		if value != "" {
			request.Header.Set(name, value)
		}
	}
	response, err := cmp.Or(x.Transport, http.DefaultTransport).RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the model at %s: %w", x.address.Host, err)
	}
	x.header = response.Header
	x.watchdog.Stop() // the caller's own time is not the server's silence
	x.request.responded(response.StatusCode, response.Header)
	var limit int64 = maxResponseBytes
	if response.StatusCode >= http.StatusBadRequest {
		limit = maxRefusalBytes
	} else if response.StatusCode >= http.StatusMultipleChoices {
		_ = response.Body.Close() // it was not read
		return nil, &StatusError{
			Status: response.StatusCode, Message: x.quote(
				"redirects are not followed, and this one leads to " + response.Header.Get("Location")),
		}
	}
	response.Body = watchedBody{io.LimitReader(response.Body, limit), response.Body, x}
	return response, nil
}

type watchedBody struct {
	reader io.Reader
	io.Closer
	exchange *exchange
}

func (b watchedBody) Read(into []byte) (int, error) {
	b.exchange.watchdog.Reset(b.exchange.Silence)
	defer b.exchange.watchdog.Stop()
	return b.reader.Read(into)
}

// explain turns the library's errors into this package's.
func (x *exchange) explain(err error) error {
	if refusal, ok := errors.AsType[*openai.RequestError](err); ok {
		return &StatusError{refusal.HTTPStatusCode, x.quote(string(refusal.Body)), x.header.Get("Retry-After")}
	} else if refusal, ok := errors.AsType[*openai.APIError](err); ok {
		return &StatusError{refusal.HTTPStatusCode, x.quote(refusal.Message), x.header.Get("Retry-After")}
	}
	return err
}

// quote makes a server's text fit for an error: one short line, without the key.
func (x *exchange) quote(text string) string {
	if x.APIKey != "" {
		text = strings.ReplaceAll(text, x.APIKey, "[API key]")
	}
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > maxQuotedRunes {
		runes = append(runes[:maxQuotedRunes], '…')
	}
	return string(runes)
}
