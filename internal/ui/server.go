package ui

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/weir/weir/internal/inspect"
	"github.com/weir/weir/internal/logs"
	"github.com/weir/weir/internal/web"
	"github.com/weir/weir/internal/why"
	"github.com/weir/weir/models"
)

// A server holds a row for each log, and one conversation whole.
type server struct {
	list   func(context.Context) ([]logs.Source, error)
	prices models.Table

	rowsMu sync.Mutex
	// rows is keyed by version, and holds nil for a file that is no log.
	rows map[string]*inspect.Overview

	openMu sync.Mutex
	open   *inspect.Analysis
}

// Handler serves the page for the logs that list gives each time, and for no other file.
func Handler(list func(context.Context) ([]logs.Source, error), prices models.Table) http.Handler {
	s := &server{list: list, prices: prices}
	api := http.NewServeMux()
	api.Handle("GET /api/conversations", web.API(s.conversations))
	api.Handle("GET /api/search", web.API(s.search))
	api.Handle("GET /api/conversation", web.API(s.conversation))
	api.Handle("GET /api/texts", web.API(s.texts))
	return page().Handler(api)
}

func version(s logs.Source) string { return fmt.Sprint(s.Updated.UnixNano(), s.Bytes, s.Name) }

type listing struct {
	Rows []row `json:"rows"`
	// Trouble is why some logs are missing.
	Trouble string `json:"trouble"`
}

type row struct {
	inspect.Overview
	Quote string `json:"quote,omitzero"`
}

func listingOf(rows []row, errs ...error) listing {
	if err := errors.Join(errs...); err != nil {
		return listing{rows, err.Error()}
	}
	return listing{Rows: rows}
}

func (s *server) conversations(r *http.Request) (listing, error) {
	s.rowsMu.Lock()
	defer s.rowsMu.Unlock()
	sources, listErr := s.list(r.Context())
	changed := slices.DeleteFunc(slices.Clone(sources), func(source logs.Source) bool {
		_, known := s.rows[version(source)]
		return known
	})
	var mu sync.Mutex
	read := map[string]*inspect.Overview{}
	_, err := logs.Scan(r.Context(), changed, logs.Totals, nil, func(c *logs.Conversation) (bool, error) {
		o := inspect.Survey(c, inspect.PricesOf(s.prices))
		mu.Lock()
		defer mu.Unlock()
		read[version(c.Source)] = &o
		return true, nil
	})
	var rows []row
	for _, source := range sources {
		v := version(source)
		if old, known := s.rows[v]; known || read[v] == nil && err == nil {
			read[v] = old
		}
		if o := read[v]; o != nil && (o.Requests > 0 || o.Title != "") {
			rows = append(rows, row{Overview: *o})
		}
	}
	s.rows = read
	return listingOf(rows, listErr, err), nil
}

// search lists the conversations that hold some words.
func (s *server) search(r *http.Request) (listing, error) {
	words := r.FormValue("q")
	if why.NewPhrase(words) == nil {
		return listing{}, nil
	}
	sources, listErr := s.list(r.Context())
	rows, err := logs.Scan(r.Context(), sources, logs.Whole, nil, func(c *logs.Conversation) (row, error) {
		phrase := why.NewPhrase(words)
		for _, m := range c.Messages {
			for _, b := range m.Decode().Blocks {
				if quote := phrase.Quote(b.Text); quote != "" {
					return row{inspect.Survey(c, inspect.PricesOf(s.prices)), quote}, nil
				}
			}
		}
		return row{}, nil
	})
	return listingOf(slices.DeleteFunc(rows, func(r row) bool { return r.Quote == "" }), listErr, err), nil
}

// find returns the listed log that a request names.
func (s *server) find(r *http.Request) (logs.Source, error) {
	sources, err := s.list(r.Context())
	for _, source := range sources {
		if source.Name == r.FormValue("log") {
			return source, nil
		}
	}
	return logs.Source{}, errors.Join(fmt.Errorf("that conversation was %w", web.ErrNotFound), err)
}

// analyse makes a log the open one. The caller holds openMu.
func (s *server) analyse(ctx context.Context, source logs.Source) error {
	if s.open != nil && version(s.open.Source) == version(source) {
		return nil
	}
	c, err := source.Read(ctx)
	if err == nil {
		s.open = inspect.Analyse(c, s.prices)
	}
	return err
}

// conversation gives null if the page already has the latest version.
func (s *server) conversation(r *http.Request) (*conversation, error) {
	source, err := s.find(r)
	if err != nil || version(source) == r.FormValue("version") {
		return nil, err
	}
	s.openMu.Lock()
	defer s.openMu.Unlock()
	if err := s.analyse(r.Context(), source); err != nil {
		return nil, err
	}
	c := describe(s.open, s.open.Last())
	c.Version = version(source)
	return c, nil
}

// texts gives those of the version that the page has, while that is still open.
func (s *server) texts(r *http.Request) ([]string, error) {
	s.openMu.Lock()
	defer s.openMu.Unlock()
	if s.open == nil || version(s.open.Source) != r.FormValue("version") {
		source, err := s.find(r)
		if err == nil {
			err = s.analyse(r.Context(), source)
		}
		if err != nil {
			return nil, err
		}
	}
	return texts(s.open), nil
}
