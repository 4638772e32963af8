package tokens

// A Scale converts o200k counts to a model's own tokens, from the last request
// for which both are known.
type Scale struct {
	// Ratio is the model's tokens per o200k token.
	Ratio float64
	// extra is what the ratio doesn't explain, such as a PDF's pages.
	extra float64
}

// Calibrate returns the scale after a request of counted o200k tokens was
// reported as reported tokens. No tokenizer halves o200k, so a smaller report
// comes from a server that truncates or doesn't count, and is ignored.
func (s Scale) Calibrate(counted, reported int) Scale {
	if counted <= 0 || reported*2 < counted {
		return s
	}
	// A provider's fixed overhead would swamp the ratio of a small request.
	if counted >= 1000 {
		s.Ratio = min(float64(reported)/float64(counted), 2.5)
	}
	s.extra = float64(reported) - s.Ratio*float64(counted)
	return s
}

// Up estimates a request of n o200k tokens in the model's own.
func (s Scale) Up(n int) int { return int(s.Ratio*float64(n) + s.extra + 0.5) }

// Down returns how many o200k tokens fit in n of the model's own.
func (s Scale) Down(n int) int { return int((float64(n) - s.extra) / s.Ratio) }
