package daemon

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/pikobot"
)

// ErrNotRunning is what [Call] gives when no daemon serves the folder. Nothing has been sent.
var ErrNotRunning = errors.New("no daemon is serving the instance")

func dial(ctx context.Context, dir string) (net.Conn, error) {
	socket := filepath.Join(dir, socketFile)
	if target, err := os.Readlink(socket); err == nil {
		socket = target
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return nil, ErrNotRunning
	}
	return conn, nil
}

// Call runs an operation in the daemon that serves the instance in dir. It never sends a request twice.
func Call(ctx context.Context, dir, operation string, args api.Value) (api.Value, error) {
	body, err := api.MarshalJSON(api.ObjectOf("op", operation).Set("args", args))
	if err != nil {
		return nil, err
	} else if len(body) > MaxRequest {
		return nil, errTooLarge
	}
	conn, err := dial(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	token, err := os.ReadFile(filepath.Join(dir, tokenFile))
	if err != nil {
		return nil, err
	}
	var answer struct {
		OK     bool      `json:"ok"`
		Result api.Value `json:"result"`
		Error  string    `json:"error"`
		Code   api.Code  `json:"code"`
	}
	data, err := exchange(conn, strings.TrimSpace(string(token)), body)
	if err == nil {
		err = api.UnmarshalJSON(data, &answer)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, fmt.Errorf("interrupted; %s may or may not have taken effect: %w", operation, context.Cause(ctx))
	case err != nil:
		return nil, fmt.Errorf("the daemon did not answer, and %s may or may not have taken effect: %w", operation, err)
	case !answer.OK:
		return nil, &api.Error{Code: answer.Code, Message: answer.Error}
	}
	return answer.Result, nil
}

func exchange(conn net.Conn, token string, body []byte) ([]byte, error) {
	request, err := http.NewRequest(http.MethodPost, "http://pikobot/rpc", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	if err := request.Write(conn); err != nil {
		return nil, err
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}

// ErrRunning is what [Open] gives when a daemon serves the folder.
var ErrRunning = errors.New("a daemon is serving the instance already")

const (
	// patience is how long Open waits for a command, or a daemon that is starting or stopping, to let go.
	patience     = time.Minute
	pollInterval = 20 * time.Millisecond
)

// Open is [pikobot.Open], but waits for a process that has the instance open only for a while.
func Open(ctx context.Context, options pikobot.Options) (*pikobot.Instance, error) {
	for began := time.Now(); ; {
		instance, err := pikobot.Open(ctx, options)
		if !errors.Is(err, pikobot.ErrLocked) || time.Since(began) > patience {
			return instance, err
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		// An answer, and not just a connection: a daemon that is dying still takes those.
		if _, err := Call(ctx, options.Dir, "status", nil); err == nil {
			return nil, ErrRunning
		}
	}
}
