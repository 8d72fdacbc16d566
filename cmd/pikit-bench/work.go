package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/runtime/pi"
)

// This file is our side of the in-process work. js/pi.mjs is pi's, and the two must stay alike.

const (
	workCommand = "work"
	// Each side warms up for this long, and is then measured for as long again.
	sampleTime = 300 * time.Millisecond
)

// work takes a kind, a size and extensions, and prints how many seconds one repetition takes.
func work(arguments []string) error {
	ctx, kind, paths := context.Background(), arguments[0], arguments[2:]
	size, sizeErr := strconv.Atoi(arguments[1])
	profile, profileErr := pi.Profile("headless")
	engine, err := pi.Open(pi.Options{Profile: profile, Logger: slog.New(slog.DiscardHandler)})
	if err = errors.Join(sizeErr, profileErr, err); err != nil {
		return err
	}
	open := func() (*pi.Session, error) {
		session, err := engine.NewSession(pi.SessionOptions{Paths: paths})
		if err != nil {
			return nil, err
		}
		return session, session.Start(ctx)
	}
	session, err := open()
	if err != nil {
		return err
	}
	var seconds float64
	if kind == "sessions" {
		began := time.Now()
		for i := 1; i < size && err == nil; i++ {
			session, err = open()
		}
		seconds = time.Since(began).Seconds()
	} else {
		once := repetition(ctx, session, kind, size)
		if _, err = repeat(once); err == nil {
			seconds, err = repeat(once)
		}
	}
	if err != nil {
		return err
	}
	for _, report := range session.Catalog().Reports {
		if report.State != "loaded" {
			return fmt.Errorf("%s did not load", report.ExtensionID)
		}
	}
	fmt.Println(seconds)
	return nil
}

func repetition(ctx context.Context, session *pi.Session, kind string, size int) func() error {
	expect := func(holds bool, err error) error {
		if holds {
			return err
		}
		return cmp.Or(err, errors.New("the result is wrong"))
	}
	switch kind {
	case "gate":
		event := &contract.ToolCallEvent{
			ToolName: "bash", ToolCallID: "1", Input: api.ObjectOf("command", "git status --short"),
		}
		return func() error {
			verdict, err := session.Events().ToolCall(ctx, event)
			return expect(verdict == nil, err)
		}
	case "context":
		event := &contract.ContextEvent{}
		for i := range size {
			text := api.ObjectOf("type", "text", "text", strings.Repeat(fmt.Sprintf("%09d ", i), 200))
			event.Messages = append(event.Messages,
				api.ObjectOf("role", "user", "content", []api.Value{text}, "timestamp", i))
		}
		return func() error {
			change, err := session.Events().Context(ctx, event)
			return expect(change != nil && len(change.Messages) == size/2, err)
		}
	}
	return func() error {
		result, err := session.ExecuteTool(ctx, pi.ToolCall{Name: "hash", Input: api.ObjectOf("length", size)})
		return expect(result.IsError == nil, err)
	}
}

func repeat(once func() error) (seconds float64, err error) {
	began, count := time.Now(), 0
	for ; err == nil && time.Since(began) < sampleTime; count++ {
		err = once()
	}
	return time.Since(began).Seconds() / float64(count), err
}
