package main

import "github.com/mailrun/mailrun/worker"

type workCmd struct {
	Processes   []string `arg:"" optional:"" name:"process" help:"The processes to serve. Default: all."`
	Tags        []string `placeholder:"TAG" help:"Run the steps that are on these tags. Default: the tag default, which steps without on have."`
	Follow      bool     `help:"Stay up, and run jobs as they come."`
	Concurrency int      `placeholder:"N" help:"Jobs at once in this worker. Default: what the slots allow."`
}

func (c *workCmd) Run(a *app) error {
	if c.Concurrency < 0 {
		return usage("--concurrency must be 1 or more")
	}
	runAtLeast(8)
	options := worker.Options{Config: a.config, Processes: c.Processes, Tags: c.Tags, Concurrency: c.Concurrency, Follow: c.Follow}
	if !c.Follow {
		options.Progress = a.screen.progress("jobs")
	}
	return worker.Run(a.ctx, options)
}
