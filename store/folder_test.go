package store_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weir/weir/store"
)

var ref = store.Ref{Project: "/home/사용자/my project", ID: "0123456789ab"}

func start(epoch string) *store.Entry {
	return &store.Entry{Start: &store.Start{Version: store.Version, Epoch: epoch, Project: ref.Project}}
}

func turn(id string) *store.Entry {
	return &store.Entry{Turn: &store.Turn{ID: id, Messages: []jsontext.Value{[]byte("{\n\"text\": \"\\ud83d\"\n}")}}}
}

func read(t testing.TB, s store.Store, from store.Cursor) (ids string, end store.Cursor, err error) {
	end = from
	for e, err := range s.Read(t.Context(), ref, from) {
		if err != nil {
			return ids, end, err
		}
		if end = e.End; e.Turn != nil {
			ids += e.Turn.ID
		}
	}
	return ids, end, nil
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A crash can end the file at any byte.
func TestLogOpensWhereverItWasCutOff(t *testing.T) {
	s := store.Folder(t.TempDir())
	check(t, s.Append(t.Context(), ref, store.Cursor{}, true, start("one"), turn("a"), turn("b")))
	path := filepath.Join(s.Dir(ref), "log.jsonl")
	whole, err := os.ReadFile(path)
	check(t, err)
	for n := range len(whole) + 1 {
		check(t, os.WriteFile(path, whole[:n], 0o600))
		_, end, err := read(t, s, store.Cursor{})
		check(t, err)
		entries := []*store.Entry{turn("c")}
		if end.Offset == 0 {
			entries = []*store.Entry{start("two"), turn("c")}
		}
		check(t, s.Append(t.Context(), ref, end, false, entries...))
		want := "ab"[:max(0, strings.Count(string(whole[:n]), "\n")-1)] + "c"
		if ids, _, err := read(t, s, store.Cursor{}); ids != want || err != nil {
			t.Fatalf("cut off at %d: read %q, %v", n, ids, err)
		}
	}
}

func TestRacingWritersLoseNothing(t *testing.T) {
	s := store.Folder(t.TempDir())
	check(t, s.Append(t.Context(), ref, store.Cursor{}, false, start("one")))
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			for written := 0; written < 10; {
				ids, end, err := read(t, s, store.Cursor{})
				if err = errors.Join(err, s.Append(t.Context(), ref, end, false, turn(fmt.Sprint(len(ids)%10)))); err == nil {
					written++
				} else if !errors.Is(err, store.ErrConflict) {
					t.Error(err)
					return
				}
			}
		})
	}
	wg.Wait()
	if ids, _, _ := read(t, s, store.Cursor{}); ids != strings.Repeat("0123456789", 8) {
		t.Errorf("read %s", ids)
	}
}

func TestACursorDoesNotOutliveItsLog(t *testing.T) {
	s := store.Folder(t.TempDir())
	check(t, s.Append(t.Context(), ref, store.Cursor{}, false, start("one")))
	_, end, _ := read(t, s, store.Cursor{})
	_, err := s.Link(t.Context(), ref.Project, "key", ref.ID, store.IfUnset)
	check(t, errors.Join(err, s.Forget(t.Context(), ref)))
	if to, _ := s.Link(t.Context(), ref.Project, "key", "", store.Never); to != "" {
		t.Errorf("a link still leads to %s", to)
	}
	check(t, s.Append(t.Context(), ref, store.Cursor{}, false, start("two"), turn("a")))
	if _, _, err := read(t, s, end); !errors.Is(err, store.ErrGone) || !errors.Is(s.Append(t.Context(), ref, end, false, turn("b")), store.ErrGone) {
		t.Errorf("reading on gave %v", err)
	}
}

func TestNamesStayInside(t *testing.T) {
	s := store.Folder(t.TempDir())
	if s.WriteFile(t.Context(), ref, "../x", nil) == nil || s.Forget(t.Context(), store.Ref{ID: ".."}) == nil || s.Forget(t.Context(), store.Ref{}) == nil {
		t.Error("a name left its folder")
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`{"start":{"version":1,"epoch":"x"}}` + "\n" + `{"turn":{"id":"a"}}` + "\n{")
	f.Add(`{"start":{"version":2}}` + "\n")
	f.Add(`{"turn":{}}` + "\n")
	f.Fuzz(func(t *testing.T, log string) {
		s := store.Folder(t.TempDir())
		check(t, s.WriteFile(t.Context(), ref, "log.jsonl", []byte(log)))
		_, end, err := read(t, s, store.Cursor{})
		if whole := int64(strings.LastIndexByte(log, '\n') + 1); err == nil && end.Offset != whole || err != nil && !strings.Contains(err.Error(), fmt.Sprint("at byte ", end.Offset)) {
			t.Fatalf("stopped at %d of %d with %v", end.Offset, whole, err)
		}
		if _, err := s.List(t.Context()); err != nil && end.Offset > 0 {
			t.Fatal(err)
		}
	})
}
