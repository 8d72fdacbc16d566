package store

import (
	"crypto/rand"
	"errors"

	"github.com/pikit-dev/pikit/api"
)

// Source is text that other state may depend on, and that the owner can erase.
type Source struct {
	ID        string `json:"id"`
	Kind      string `json:"kind"`
	CreatedAt int64  `json:"createdAt"`
	Text      string `json:"text"`
	// Related are some of the sources that it was made from, or that were made from it.
	Related []string `json:"related"`
}

const maxRelated = 20

func (t *tx) addSource(kind, text string, parents []string) string {
	id := rand.Text()
	t.exec(`INSERT INTO sources (id, kind, text, created_at) VALUES (?, ?, ?, ?)`, id, kind, text, now())
	t.derive(id, parents)
	return id
}

func (t *tx) derive(id string, parents []string) {
	t.requireSources(parents)
	t.exec(`INSERT OR IGNORE INTO lineage SELECT value, ?1 FROM json_each(?2) WHERE value != ?1`, id, parents)
}

func (t *tx) requireSources(ids []string) {
	const query = `SELECT value FROM json_each(?)
		WHERE NOT EXISTS (SELECT 1 FROM sources WHERE id = value AND NOT erased) LIMIT 1`
	if id, missing := first[string](t, query, ids); missing {
		t.fail(errNoSource(id))
	}
}

func errNoSource(id string) error {
	return api.Errorf(api.NotFound, "the source %.100q does not exist, or was erased", id)
}

// AddSource saves text that was made from parents, and returns its id.
func (s *Store) AddSource(kind, text string, parents []string) (id string, err error) {
	err = s.write(func(t *tx) { id = t.addSource(kind, text, parents) })
	return id, err
}

// Source returns a source that has not been erased.
func (s *Store) Source(id string) (*Source, error) {
	source, err := find[Source](s, `SELECT id, kind, created_at, text, (
			SELECT json_group_array(other) FROM (
				SELECT parent_id AS other FROM lineage WHERE source_id = ?1
				UNION ALL SELECT source_id FROM lineage WHERE parent_id = ?1 LIMIT ?2))
		FROM sources WHERE id = ?1 AND NOT erased`, id, maxRelated)
	if source == nil && err == nil {
		err = errNoSource(id)
	}
	return source, err
}

// Sources lists sources, newest first, each with enough of its text to mask and cut a preview.
func (s *Store) Sources(offset, limit int) ([]Source, error) {
	return list[Source](s,
		`SELECT id, kind, created_at, substr(text, 1, 20000), (SELECT json_group_array(parent_id) FROM (
			SELECT parent_id FROM lineage WHERE source_id = id LIMIT ?))
		FROM sources WHERE NOT erased ORDER BY rowid DESC LIMIT ? OFFSET ?`, maxRelated, limit, offset)
}

// Erasure says what [Store.Erase] removed.
type Erasure struct {
	Sources int `json:"sources"`
	Records int `json:"records"`
	// Modules are the generated modules whose active version is gone.
	Modules    []string `json:"modules"`
	InputEpoch int      `json:"inputEpoch"`
}

// Erase removes a source and all that was made from it, from the files too, and
// advances the input epoch. Its result is set whenever that was committed.
func (s *Store) Erase(id string) (*Erasure, error) {
	var e Erasure
	err := s.write(func(t *tx) {
		t.requireSources([]string{id})
		ids := all[string](t,
			`WITH RECURSIVE doomed(id) AS (SELECT ? UNION SELECT source_id FROM lineage JOIN doomed ON parent_id = id)
			SELECT id FROM doomed`, id)
		const doomed = `(SELECT value FROM json_each(?1))`
		const hashes = `(SELECT hash FROM artifacts WHERE source_id IN ` + doomed + `)`
		e.Sources = t.exec(`UPDATE sources SET erased = 1, text = '' WHERE id IN `+doomed, ids)
		e.Records = t.exec(
			`DELETE FROM records WHERE (module, key) IN (SELECT module, key FROM record_sources WHERE source_id IN `+
				doomed+`)`, ids)
		e.Modules = all[string](t, `DELETE FROM installs WHERE active IN `+hashes+` RETURNING module`, ids)
		for _, statement := range []string{
			`UPDATE installs SET previous = '' WHERE previous IN ` + hashes,
			`DELETE FROM artifacts WHERE source_id IN ` + doomed,
			`DELETE FROM builds WHERE source_id IN ` + doomed,
			`DELETE FROM instructions WHERE source_id IN ` + doomed,
			`DELETE FROM lineage WHERE source_id IN ` + doomed,
			// Receipts and runs stay, without content, so that neither is ever run again.
			`UPDATE receipts SET arguments = '', digest = '' WHERE source_id IN ` + doomed,
			`UPDATE runs SET digest = '', attachments = '[]', status = iif(status = 'queued', 'interrupted', status)
			WHERE input_id IN ` + doomed,
		} {
			t.exec(statement, ids)
		}
		e.InputEpoch, _ = first[int](t, `UPDATE instance SET input_epoch = input_epoch + 1 RETURNING input_epoch`)
	})
	if err != nil {
		return nil, err
	}
	return &e, s.emptyLog()
}

// emptyLog drops the old pages that the write-ahead log still holds.
func (s *Store) emptyLog() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conn == nil {
		return errClosed
	}
	t := &tx{Store: s}
	if outcome, _ := first[struct{ Busy, Log, Moved int }](t, `PRAGMA wal_checkpoint(TRUNCATE)`); outcome.Busy != 0 {
		return errors.New("the source is erased, but another program is reading the database, so its log holds the " +
			"text until the instance is closed")
	}
	return t.err
}
