package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/weir/weir/bench/internal/report"
	"github.com/weir/weir/wire"
)

// memory measures the gateway's peak under ten clients that never pause.
func (b *bench) memory(ctx context.Context) error {
	const size = 4 * mb
	report.Header("Ten conversations, to "+byteSize(size)+" each", "Requests at once", "Peak resident")
	const grown, resumed = "grown from their first step", "first seen near their full size"
	for _, load := range []struct {
		name         string
		from, atOnce int
	}{{grown, 0, 1}, {grown, 0, 10}, {resumed, size - 200*kb, 1}, {resumed, size - 200*kb, 10}} {
		err := b.withWeir(ctx, func(p *proxy) error {
			p.client.Transport = &http.Transport{MaxConnsPerHost: load.atOnce, MaxIdleConnsPerHost: load.atOnce}
			if err := b.crowd(ctx, p, 10, load.from, size); err != nil {
				return err
			}
			peak, err := peakResident(p.process.Process.Pid)
			if err == nil {
				report.Row(load.name, strconv.Itoa(load.atOnce), byteSize(peak))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// crowd grows n conversations at the same time.
func (b *bench) crowd(ctx context.Context, p *proxy, n, from, to int) (err error) {
	conversations, errs := make([]*conversation, n), make([]error, n)
	for i := range conversations {
		if conversations[i], err = b.converse(wire.Anthropic, from); err != nil {
			return err
		}
	}
	var clients sync.WaitGroup
	for i, c := range conversations {
		clients.Go(func() { _, errs[i] = p.grow(ctx, c, to) })
	}
	clients.Wait()
	return errors.Join(errs...)
}

// peakResident asks /proc, since a child's rusage starts at its parent's size.
func peakResident(pid int) (size int, err error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(line, &size)
	return size << 10, err
}

// disk measures all that the gateway has written as one conversation grows.
func (b *bench) disk(ctx context.Context) error {
	c, err := b.converse(wire.Anthropic, 0)
	if err != nil {
		return err
	}
	report.Header("Conversation", "Requests", "Cuts", "On disk", "Disk / conversation")
	return b.withWeir(ctx, func(p *proxy) error {
		var all trips
		for _, size := range []int{mb, 10 * mb} {
			more, err := p.grow(ctx, c, size)
			if err != nil {
				return err
			}
			used, err := folderSize(p.home)
			if err != nil {
				return err
			}
			all = append(all, more...)
			sent := all[len(all)-1].sent
			report.Row(byteSize(sent), strconv.Itoa(len(all)), strconv.Itoa(len(all.where(true))), byteSize(used), ratio(used, sent))
		}
		return nil
	})
}

func folderSize(dir string) (size int, err error) {
	err = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			size += int(info.Size())
		}
		return err
	})
	return size, err
}

// start times the program from its launch to its exit.
func (b *bench) start(ctx context.Context) error {
	times := make([]time.Duration, 200)
	for i := range times {
		cmd := exec.CommandContext(ctx, filepath.Join(b.dir, "weir"), "--version")
		cmd.Env = []string{"HOME=" + b.dir}
		start := time.Now()
		if err := cmd.Run(); err != nil {
			return err
		}
		times[i] = time.Since(start)
	}
	report.Header("Command", "Runs", "Median", "90th percentile")
	report.Row("`weir --version`", strconv.Itoa(len(times)), millis(report.Median(times)), millis(report.Percentile(times, 90)))
	return nil
}
