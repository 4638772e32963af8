package archive

import (
	"time"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/term"
	"github.com/weir/weir/models"
	"github.com/weir/weir/store"
	"github.com/weir/weir/view"
)

// A Summary is a conversation in one row.
type Summary struct {
	ID       string    `json:"id"`
	Project  string    `json:"project"`
	Updated  time.Time `json:"updated"`
	Model    string    `json:"model"`
	Requests int       `json:"requests"`
	Cuts     int       `json:"cuts"`
	// Peak is the largest request in reported tokens, and Spent is in dollars at list prices.
	Peak   int     `json:"peak"`
	Spent  float64 `json:"spent"`
	Bytes  int64   `json:"bytes"`
	Shadow bool    `json:"shadow"`
	// Title is the user's first words.
	Title string `json:"title"`
}

// Summarise sums up a log.
func Summarise(info store.Info, log *weir.Log, prices models.Table) Summary {
	s := Summary{
		ID: info.ID, Project: info.Project, Updated: info.Updated, Bytes: info.Bytes,
		Requests: len(log.Requests), Cuts: log.Cuts, Shadow: log.Start.Shadow,
	}
	var model models.Model
	for _, r := range log.Requests {
		if r.Model != s.Model {
			s.Model, model = r.Model, prices.Lookup(r.Model)
		}
		s.Peak, s.Spent = max(s.Peak, r.Usage.Input), s.Spent+model.Bill(r.Usage).Total()
	}
	if len(log.Start.Carried) > 0 {
		s.Title = log.Start.Carried[0].Text
	}
	opening, _ := log.Steps("", func(n int, _ string) bool { return n > 0 }) // the latest branch always exists
	for _, saying := range opening[0].Sayings() {
		if saying.Voice == view.Typed && s.Title == "" {
			s.Title = saying.Text
		}
	}
	s.Title = term.Line(s.Title, 200)
	return s
}
