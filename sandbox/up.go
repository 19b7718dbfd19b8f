package main

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/upyet/upyet/sandbox/internal/plane"
)

func up(ctx context.Context, args []string) error {
	var opts plane.Options
	flags := flag.NewFlagSet("sandbox", flag.ContinueOnError)
	flags.StringVar(&opts.Binaries, "binaries", "", "run the etcd, kube-apiserver and kube-controller-manager in this `directory`, not the linked ones")
	flags.BoolVar(&opts.NoControllers, "no-controllers", false, "run no controller manager")
	noNode := flags.Bool("no-node", false, "run no simulated node")
	nodeOpts := nodeFlags(flags)
	ignoreStdin := flags.Bool("ignore-stdin", false, "run until a signal arrives, for use in the background")
	if err := parse(flags, args); err != nil {
		return err
	}

	p, err := plane.Start(ctx, opts)
	if err != nil {
		return err
	}
	defer p.Close()
	if !*noNode {
		if _, err := startNode(ctx, p.Kubeconfig(), *nodeOpts, os.Stderr); err != nil {
			return err
		}
	}
	fmt.Println(p.Kubeconfig())

	var commands <-chan string
	if !*ignoreStdin {
		commands = lines(os.Stdin)
	}
	for {
		select {
		case <-ctx.Done():
			return nil
		case err := <-p.Crashed():
			return err
		case command, open := <-commands:
			if !open {
				return nil
			}
			if err := obey(ctx, p, command); err != nil {
				fmt.Println("error:", strings.ReplaceAll(err.Error(), "\n", " | "))
			} else {
				fmt.Println("ok")
			}
		}
	}
}

func obey(ctx context.Context, p *plane.Plane, command string) error {
	switch command {
	case "stop":
		p.StopAPIServer()
		return nil
	case "start":
		return p.StartAPIServer(ctx)
	case "restart":
		p.StopAPIServer()
		return p.StartAPIServer(ctx)
	}
	return fmt.Errorf("unknown command %q: use stop, start or restart", command)
}

func lines(r io.Reader) <-chan string {
	out := make(chan string)
	go func() {
		defer close(out)
		for scanner := bufio.NewScanner(r); scanner.Scan(); {
			if line := strings.TrimSpace(scanner.Text()); line != "" {
				out <- line
			}
		}
	}()
	return out
}
