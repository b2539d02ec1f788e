package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/rowchute/rowchute"
)

// terminalWidth is zero unless w is a terminal.
func terminalWidth(w io.Writer) int {
	f, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// plainHandler logs for people: SQL as it would be typed, and the rest as sentences.
type plainHandler struct {
	w     io.Writer
	level slog.Level
}

func (h *plainHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= h.level }
func (h *plainHandler) WithAttrs([]slog.Attr) slog.Handler               { return h }
func (h *plainHandler) WithGroup(string) slog.Handler                    { return h }

func (h *plainHandler) Handle(_ context.Context, r slog.Record) error {
	line := r.Message
	if r.Level >= slog.LevelWarn {
		line = "warning: " + line
	}
	r.Attrs(func(a slog.Attr) bool {
		if a.Key == "sql" {
			line = a.Value.String() + ";"
			return false
		}
		line += " " + a.String()
		return true
	})
	_, err := fmt.Fprintln(h.w, safe(line))
	return err
}

// progress shows a bar for the stage under way. What is written to it appears
// above the bar.
type progress struct {
	w     io.Writer
	began time.Time

	mu    sync.Mutex
	bars  *mpb.Progress
	bar   *mpb.Bar
	stage string
	// stageBegan is when the stage was first heard of.
	stageBegan time.Time
}

func newProgress(w io.Writer) *progress { return &progress{w: w, began: time.Now()} }

func (p *progress) update(now rowchute.Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	// The count starts again after a survey of the input.
	if now.Stage != p.stage || p.bar != nil && now.Done < p.bar.Current() {
		p.removeBar()
		p.stage, p.stageBegan = now.Stage, time.Now()
	}
	if p.bar == nil {
		if time.Since(p.began) < 200*time.Millisecond {
			return // a quick job needs no bar
		}
		p.addBar(now)
	}
	// A full bar would end itself.
	if now.Total > 0 {
		now.Done = min(now.Done, now.Total-1)
	}
	p.bar.SetCurrent(now.Done)
}

func (p *progress) addBar(first rowchute.Progress) {
	amount := func(n int64) string { return humanize.Comma(n) + " rows" }
	if first.InBytes {
		amount = func(n int64) string { return humanize.Bytes(uint64(n)) }
	}
	began := p.stageBegan
	figures := decor.Any(func(s decor.Statistics) string {
		rate := max(float64(s.Current)/time.Since(began).Seconds(), 1)
		text := fmt.Sprintf("%s, %s/s", amount(s.Current), amount(int64(rate)))
		if s.Total > 0 {
			text += fmt.Sprintf(", %s left", time.Duration(float64(s.Total-s.Current)/rate)*time.Second)
		}
		return text
	})
	var style mpb.BarFillerBuilder = mpb.BarStyle()
	if first.Total == 0 {
		style = mpb.NopStyle()
	}
	p.bars = mpb.New(mpb.WithOutput(p.w), mpb.WithWidth(40))
	p.bar = p.bars.New(first.Total, style, mpb.PrependDecorators(decor.Name(first.Stage)), mpb.AppendDecorators(figures))
}

func (p *progress) removeBar() {
	if p.bar != nil {
		p.bar.Abort(true)
		p.bars.Wait()
		p.bar = nil
	}
}

func (p *progress) Write(line []byte) (int, error) {
	p.stop() // the next update draws it again
	return p.w.Write(line)
}

func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.removeBar()
}
