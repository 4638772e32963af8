// Package ui is the page of `weir ui`, and of `weir inspect --html`.
package ui

import (
	_ "embed"
	"math"
	"time"

	"github.com/weir/weir/internal/inspect"
	"github.com/weir/weir/internal/web"
)

var (
	//go:embed page.html
	body string
	//go:embed page.css
	style string
	//go:embed timeline.js
	timelineScript string
	//go:embed items.js
	itemsScript string
	//go:embed conversation.js
	conversationScript string
	//go:embed page.js
	pageScript string
)

func page() web.Page {
	return web.Page{Title: "Weir", Body: body, Style: style, Script: timelineScript + itemsScript + conversationScript + pageScript}
}

// A conversation is what the page needs to show any request without asking again. types.d.ts mirrors it.
type conversation struct {
	// Version changes when the log does.
	Version string         `json:"version"`
	Report  inspect.Report `json:"report"`
	Kinds   []inspect.Kind `json:"kinds"`
	Frames  []frame        `json:"frames"`
	Items   []item         `json:"items"`
	// Texts are the items' own. A server sends them apart, when they are first needed.
	Texts []string `json:"texts,omitempty"`
}

type frame struct {
	Input     int       `json:"input"`
	Reported  bool      `json:"reported"`
	CacheRead int       `json:"cache_read"`
	Dollars   float64   `json:"dollars"`
	Time      time.Time `json:"time,omitzero"`
	Turn      int       `json:"turn"`
	Parts     []int     `json:"parts"`
	// Scale turns an item's size into this request's tokens.
	Scale float64 `json:"scale"`
}

type item struct {
	Kind   int      `json:"kind"`
	Name   string   `json:"name"`
	Size   int      `json:"size"`
	Before int      `json:"before"`
	Spans  [][2]int `json:"spans"`
	Failed bool     `json:"failed,omitzero"`
}

func describe(a *inspect.Analysis, at int) *conversation {
	c := &conversation{Report: a.Report(at)}
	for k := range a.Frames[0].Parts {
		c.Kinds = append(c.Kinds, inspect.Kind(k))
	}
	for _, f := range a.Frames[:a.Last()] {
		c.Frames = append(c.Frames, frame{
			Input: f.Input, Reported: f.Reported(), CacheRead: f.Usage.CacheRead, Dollars: a.Prices(f.Model).Bill(f.Usage).Total(),
			Time: f.Time, Turn: f.Turn, Parts: f.Parts[:], Scale: math.Round(f.Scale*1e3) / 1e3,
		})
	}
	for _, it := range a.Items {
		c.Items = append(c.Items, item{int(it.Kind), it.Name(), it.Size, it.Before, it.Spans, it.Failed})
	}
	return c
}

func texts(a *inspect.Analysis) (all []string) {
	for _, it := range a.Items {
		all = append(all, it.Readable())
	}
	return all
}

// Save returns one conversation as a page that needs nothing else, open at a request.
func Save(a *inspect.Analysis, at int) ([]byte, error) {
	c := describe(a, at)
	c.Texts = texts(a)
	return page().Render(c)
}
