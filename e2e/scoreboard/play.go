package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rolltop/rolltop/recording"
	"github.com/rolltop/rolltop/store"
)

const (
	// openFor is how long the shop has had customers before anything happens to it.
	openFor = 45 * time.Second
	// lateBy is how long after the deploy the second look comes.
	lateBy = 2 * time.Minute
	// afterMending is how long the customers are then asked, once an outage elsewhere is over.
	afterMending = 45 * time.Second
)

// opening lets one shop open at a time, since several would slow the customers of the others.
var opening sync.Mutex

// A play is one release, in a shop of its own.
type play struct {
	file, name, namespace string
	binary, out           string
	// environment has the kubeconfig, and a PATH with helm.
	environment [2]string
	log         io.Writer
}

func newPlay(file, namespace, binary, out string) *play {
	return &play{file: file, name: strings.TrimSuffix(filepath.Base(file), ".sh"), namespace: namespace, binary: binary, out: out}
}

func (p *play) path(ending string) string { return filepath.Join(p.out, p.name+ending) }

func (p *play) command(name string, arguments ...string) *exec.Cmd {
	command := exec.Command(name, arguments...)
	command.Env = append(os.Environ(), "SHOP="+p.namespace, p.environment[0], p.environment[1], "XDG_STATE_HOME="+p.out, "XDG_CONFIG_HOME="+p.out)
	command.Stderr = p.log
	return command
}

func (p *play) shop(arguments ...string) (string, error) {
	output, err := p.command(shopScript, arguments...).Output()
	if err != nil {
		err = fmt.Errorf("shop %s: %w", arguments[0], err)
	}
	return strings.TrimSpace(string(output)), err
}

func (p *play) run() result {
	r := result{name: p.name, meantBad: filepath.Base(filepath.Dir(p.file)) == "bad"}
	log, err := os.Create(p.path(".log"))
	if err != nil {
		r.err = err
		return r
	}
	defer log.Close()
	p.log = log
	r.err = p.score(&r)
	_, err = p.shop("down")
	r.err = errors.Join(r.err, err)
	return r
}

func (p *play) open() error {
	opening.Lock()
	defer opening.Unlock()
	environment, err := p.shop("up")
	if err != nil {
		return err
	}
	if _, err := fmt.Sscanf(environment, "export %s %s", &p.environment[0], &p.environment[1]); err != nil {
		return err
	}
	_, err = p.shop("images", p.file)
	return err
}

func (p *play) score(r *result) (err error) {
	if err := p.open(); err != nil {
		return err
	}
	facts, err := p.shop("facts", p.file)
	if _, scanErr := fmt.Sscan(facts, &r.trace, &r.outageElsewhere); err != nil || scanErr != nil {
		return errors.Join(err, scanErr)
	}
	time.Sleep(openFor)
	calm := time.Now()
	if _, err := p.shop("before", p.file); err != nil {
		return err
	}

	deployed := time.Now()
	var watchErr, meanwhileErr error
	var both sync.WaitGroup
	both.Go(func() { watchErr = p.watch(r) })
	both.Go(func() { _, meanwhileErr = p.shop("meanwhile", p.file) })
	time.Sleep(lateBy)
	r.late, err = p.rolltop("late", "status")
	both.Wait()
	if err := errors.Join(err, watchErr, meanwhileErr); err != nil {
		return err
	}
	if r.outageElsewhere {
		if _, err := p.shop("mend", p.file); err != nil {
			return err
		}
		time.Sleep(afterMending)
	}
	seen, err := p.shop("customers", "-1")
	r.harm, r.firstHarm = harmIn(parseVisits(seen), calm, deployed, time.Now())
	return errors.Join(err, os.WriteFile(p.path(".customers"), []byte(seen+"\n"), 0o644))
}

// watch is a pipeline's step. A release that is meant to be harmless gets every chance to be undone. A bad one is
// left in place for the late look.
func (p *play) watch(r *result) (err error) {
	arguments := []string{"run", "--timeout", "5m"}
	if !r.meantBad {
		arguments = append(arguments, "--settle", "80s", "--undo-on-failure")
	}
	if r.watching, err = p.rolltop("watching", append(arguments, "--", shopScript, "deploy", p.file)...); err != nil {
		return err
	}
	recorded, err := recording.Open(p.path("-watching.rolltop"))
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(recorded.Transitions, func(t recording.Transition) bool {
		return t.State.Failing() && t.Time.After(recorded.Start.Add(time.Second))
	}); i >= 0 {
		r.firstAlarm = recorded.Transitions[i].Time
	}
	r.undone = slices.ContainsFunc(recorded.Changes(), func(c store.Change) bool { return c.Action != nil })
	return nil
}

// rolltop runs a command on the shop's release, and keeps its report and its recording.
func (p *play) rolltop(mode string, arguments ...string) (v verdict, err error) {
	fmt.Fprintf(p.log, "== %s\n", mode)
	command := p.command(p.binary, slices.Concat(arguments[:1],
		[]string{"release/shop", "-n", p.namespace, "-o", "json", "--record", p.path("-" + mode + ".rolltop")}, arguments[1:])...)
	if err := os.RemoveAll(p.path("-" + mode + ".rolltop")); err != nil {
		return v, err
	}
	output, err := command.Output()
	if command.ProcessState == nil {
		return v, err
	}
	v.exit = command.ProcessState.ExitCode()
	if err := json.NewDecoder(bytes.NewReader(output)).Decode(&v); err != nil {
		return v, fmt.Errorf("rolltop %s exited %d with no report: %w", arguments[0], v.exit, err)
	}
	return v, os.WriteFile(p.path("-"+mode+".json"), output, 0o644)
}
