package cli

import (
	"context"
	"slices"
	"sync"

	"github.com/spf13/pflag"

	"github.com/tracefin/tracefin/app/internal/pluginset"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
)

// pluginFlags choose a subcommand's plugins. The built-in ones cost a pass over
// the trace, so they are off unless named.
type pluginFlags struct {
	named, left, params []string
	// builtIn is set by a subcommand that wants all of those anyway.
	builtIn bool

	results engine.Results
	decor   *engine.Decor
}

func (f *pluginFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.named, "plugin", nil, "run the script in this `FILE`, or the built-in plugin of this name; may be repeated")
	flags.StringArrayVar(&f.left, "no-plugin", nil, "leave out the plugin of this `NAME`; may be repeated")
	flags.StringArrayVar(&f.params, "param", nil, paramUsage)
}

const paramUsage = "give the plugins a parameter, as `NAME=VALUE` or PLUGIN.NAME=VALUE; may be repeated"

// analyse runs the plugins, if there are any, over some of a view's streams.
func (s *session) analyse(ctx context.Context, all *stream.View, streams []*stream.Stream, f *pluginFlags) error {
	set, err := pluginset.Load(pluginset.Request{Add: f.named, Remove: f.left, Params: f.params, BuiltIn: f.builtIn, Folder: pluginset.UserFolder()})
	if err != nil {
		return usageError{err}
	}
	if list := set.Plugins(); len(list) > 0 {
		f.results, err = s.runPlugins(ctx, all, streams, list)
		f.decor = f.results.Decor()
	}
	if err == nil {
		for _, warning := range set.Warnings(f.results) {
			s.warn(warning)
		}
	}
	return err
}

// reportFault tells of a plugin's fault as it happens, once for each cause.
func (s *session) reportFault(fault error) {
	s.faults.Lock()
	defer s.faults.Unlock()
	if !slices.Contains(s.faults.told, fault.Error()) {
		s.faults.told = append(s.faults.told, fault.Error())
		s.warn(fault.Error())
	}
}

// faultLog holds the faults that plugins have had, on any goroutine.
type faultLog struct {
	sync.Mutex
	told []string
}

func (l *faultLog) isEmpty() bool {
	l.Lock()
	defer l.Unlock()
	return len(l.told) == 0
}

// analysisOf returns the one analysis of a subcommand's files.
func (s *session) analysisOf(all *stream.View) *engine.Analysis {
	if s.analysis[all] == nil {
		if s.analysis == nil {
			s.analysis = map[*stream.View]*engine.Analysis{}
		}
		s.analysis[all] = engine.NewAnalysis(all)
	}
	return s.analysis[all]
}

// tables returns the canonical tables of each of a view's streams.
func (s *session) tables(ctx context.Context, all *stream.View) ([]*tables.Set, error) {
	progress := s.startProgress("analysing")
	defer progress.finish()
	return s.analysisOf(all).Run(ctx, progress.set)
}

func (s *session) runPlugins(ctx context.Context, all *stream.View, streams []*stream.Stream, list []*plugins.Plugin) (engine.Results, error) {
	// The built-in plugins show the tables, and one pass both fills those and indexes.
	if slices.ContainsFunc(list, func(p *plugins.Plugin) bool { return p.Trusted }) {
		s.analysisOf(all).Index = true
		if _, err := s.tables(ctx, all); err != nil {
			return nil, err
		}
	}
	if err := s.index(ctx, all); err != nil {
		return nil, err
	}
	var jobs []engine.Job
	for _, one := range all.Streams() {
		if len(one.CPUs) > 0 && slices.Contains(streams, one) {
			jobs = append(jobs, engine.Job{View: all, Stream: one, Plugins: list, Analysis: s.analysisOf(all), OnFault: s.reportFault})
		}
	}
	progress := s.startProgress("running the plugins")
	defer progress.finish()
	return engine.RunJobs(ctx, jobs, progress.set)
}
