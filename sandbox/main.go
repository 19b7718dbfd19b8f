// Command sandbox runs a real Kubernetes control plane and a simulated node
// from one binary, on loopback, in a temporary directory that it removes.
// It runs no container.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"github.com/upyet/upyet/sandbox/internal/component"
	"github.com/upyet/upyet/sandbox/internal/node"
	"github.com/upyet/upyet/sandbox/internal/plane"
)

const usage = `Usage:
  sandbox [flags]                 start a cluster and print its kubeconfig's path
  sandbox node --kubeconfig FILE  join a control plane as a simulated node

A cluster runs until stdin closes. It takes one command a line there, and
answers each with "ok" or "error: ...":
  stop     kill the API server
  start    start it again on the same port and data
  restart  both

Flags:
`

const nodeNotice = "sandbox: the node is simulated: it runs no container, and an image's name decides how a pod behaves"

func main() {
	if len(os.Args) > 1 && os.Args[1] == plane.ChildCommand {
		os.Exit(component.Run(os.Args[2:]))
	}
	if err := run(os.Args[1:]); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	// The node's informers would log every outage that a user asks for.
	klog.SetLogger(logr.Discard())
	// Unhandled, a closed stdout would skip the clean-up. It is no reason to stop
	// either, as a write to an API server that was just killed raises it too.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if len(args) > 0 && args[0] == "node" {
		return join(ctx, args[1:])
	}
	return up(ctx, args)
}

func join(ctx context.Context, args []string) error {
	flags := flag.NewFlagSet("sandbox node", flag.ContinueOnError)
	kubeconfig := flags.String("kubeconfig", "", "`file` for a throwaway control plane: the node takes every pod that has no node yet")
	opts := nodeFlags(flags)
	if err := parse(flags, args); err != nil {
		return err
	}
	if *kubeconfig == "" {
		return errors.New("name the control plane to join with --kubeconfig FILE")
	}
	stopped, err := startNode(ctx, *kubeconfig, *opts, os.Stderr)
	if err != nil {
		return err
	}
	fmt.Println("joined as", node.Name)
	<-stopped
	return nil
}

// nodeFlags declares the node's flags. The options are filled in when flags is parsed.
func nodeFlags(flags *flag.FlagSet) *node.Options {
	var opts node.Options
	help := fmt.Sprintf("the `duration` of the first back-off; its cap and the node's own delays scale with it (default %s)", node.DefaultBackOff)
	flags.Func("back-off", help, func(value string) error {
		d, err := time.ParseDuration(value)
		if err != nil || d < time.Millisecond || d > time.Hour {
			return errors.New("give a duration from 1ms to 1h")
		}
		opts.BackOff = d
		return nil
	})
	return &opts
}

func startNode(ctx context.Context, kubeconfig string, opts node.Options, notices io.Writer) (<-chan struct{}, error) {
	cfg, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", kubeconfig, err)
	}
	stopped, err := node.Start(ctx, cfg, opts)
	if err != nil {
		return nil, fmt.Errorf("join as a node: %w", err)
	}
	_, _ = fmt.Fprintln(notices, nodeNotice)
	return stopped, nil
}

func parse(flags *flag.FlagSet, args []string) error {
	flags.Usage = func() {
		fmt.Fprint(os.Stderr, usage)
		flags.PrintDefaults()
	}
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q; see --help", flags.Arg(0))
	}
	return nil
}
