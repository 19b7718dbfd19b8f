package plane

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
)

// ChildCommand is the first argument with which the binary runs itself as a component.
const ChildCommand = "component"

// Component is the name of a control plane program.
type Component string

// The components.
const (
	Etcd        Component = "etcd"
	APIServer   Component = "kube-apiserver"
	Controllers Component = "kube-controller-manager"
)

type child struct {
	stdin    io.Writer
	stopping atomic.Bool
	exited   chan struct{}
}

func (p *Plane) spawn(c Component, flags []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	program := string(c)
	if p.opts.Binaries != "" {
		if program, err = filepath.Abs(filepath.Join(p.opts.Binaries, program)); err != nil {
			return err
		}
	}
	logPath := p.path(string(c) + ".log")
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()

	cmd := exec.Command(self, append([]string{ChildCommand, p.dir, program}, flags...)...)
	cmd.Stdout, cmd.Stderr = log, log
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("start %s: %w", c, err)
	}
	ch := &child{stdin: stdin, exited: make(chan struct{})}
	p.children[c] = ch
	go func() {
		defer close(ch.exited)
		_ = cmd.Wait()
		if ch.stopping.Load() {
			return
		}
		select {
		case p.crashed <- fmt.Errorf("%s ended (%s); its log ends:\n%s", c, cmd.ProcessState, tail(logPath)):
		default:
		}
	}()
	return nil
}

func (p *Plane) stop(c Component) {
	ch := p.children[c]
	if ch == nil {
		return
	}
	delete(p.children, c)
	ch.stopping.Store(true)
	_, _ = ch.stdin.Write([]byte{'\n'})
	<-ch.exited
}

func tail(path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return strings.Join(lines[max(0, len(lines)-15):], "\n")
}
