package main

import (
	"fmt"
	"time"
)

const (
	tableLine = "| %-54s | %-5s | %9s | %9s | %6s | %-21s | %-8s | %5s |"
	tableHead = `| Work                                                   | Aim   |  Baseline |    Intact |  Ratio | CPU: baseline, Intact | Verdict  |  Load |
|--------------------------------------------------------|-------|----------:|----------:|-------:|-----------------------|----------|------:|
`
)

// result is a line of the table. It meets its aim if intact is at most aim times baseline.
type result struct {
	work             string
	aim              float64
	baseline, intact float64
	unit             string
	cpu              string
}

const (
	median = 50
	p95    = 95
)

// compare judges two series by a percentile of their wall times.
func compare(work string, aim float64, percent int, baseline, intact series) result {
	r := result{work: work, aim: aim, unit: "ms", baseline: milliseconds(baseline.percentile(percent)), intact: milliseconds(intact.percentile(percent))}
	if baseline.meanCPU() > 0 {
		r.cpu = figure(milliseconds(baseline.meanCPU())) + ", " + figure(milliseconds(intact.meanCPU())) + " ms"
	}
	return r
}

func (r result) line(load string) string {
	ratio, verdict := r.intact/r.baseline, "missed"
	if ratio <= r.aim {
		verdict = "met"
	}
	return fmt.Sprintf(tableLine, r.work, fmt.Sprint(r.aim), figure(r.baseline)+" "+r.unit, figure(r.intact)+" "+r.unit, figure(ratio), r.cpu, verdict, load)
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func figure(value float64) string {
	if value >= 100 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.3g", value)
}
