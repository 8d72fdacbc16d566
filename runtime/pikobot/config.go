package pikobot

import (
	"errors"
	"io/fs"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/files"
	"github.com/pikit-dev/pikit/runtime/pikobot/internal/shape"
)

// config is the instance's optional config.json.
type config struct {
	OwnerID string `json:"ownerId"`
	Limits  struct {
		ActiveRuns           int `json:"activeRuns"`
		Turns                int `json:"turns"`
		RunTimeoutMs         int `json:"runTimeoutMs"`
		ContextChars         int `json:"contextChars"`
		NotificationsPerDay  int `json:"notificationsPerDay"`
		BackgroundIntervalMs int `json:"backgroundIntervalMs"`
	} `json:"limits"`
}

const maxConfigBytes = 1 << 20

var configShape = shape.Of(func() *api.Object {
	return shape.Record("version?", shape.OneOf(1), "ownerId?", shape.Text(maxID), "limits?", shape.Record(
		"activeRuns?", shape.Integer(1, 4),
		"turns?", shape.Integer(1, 30),
		"runTimeoutMs?", shape.Integer(1000, 600_000),
		"contextChars?", shape.Integer(4000, 400_000),
		"notificationsPerDay?", shape.Integer(0, 200),
		"backgroundIntervalMs?", shape.Integer(1000, 86_400_000),
	))
})

func readConfig(path string) (config, error) {
	c := config{OwnerID: "owner"}
	limits := &c.Limits
	limits.ActiveRuns, limits.Turns, limits.RunTimeoutMs = 2, 12, 120_000
	limits.ContextChars, limits.NotificationsPerDay, limits.BackgroundIntervalMs = 48_000, 30, 5000

	data, err := files.Read(path, maxConfigBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return c, nil
	} else if err != nil {
		return c, err
	}
	given, err := ParseFile(path, data)
	if err == nil {
		err = configShape.Check(path, given)
	}
	if err == nil {
		err = api.Decode(given, &c)
	}
	return c, err
}
