package perfring

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func fakeProc() fstest.MapFS {
	return fstest.MapFS{
		"sys/kernel/perf_event_max_sample_rate": {Data: []byte("5000\n")},
		"7/status":                              {Data: []byte("Name:\tsh\nTgid:\t7\n")},
		"9/status":                              {Data: []byte("Name:\tsh\nTgid:\t7\n")},
		"9/task/7/comm":                         {},
		"9/task/9/comm":                         {},
		"7/task/7/comm":                         {},
		"7/task/9/comm":                         {},
	}
}

func samplingConfig() Config {
	return Config{Buffers: []Buffer{{}}, CPUs: []int{1, 0, 1}, SampleHz: 100, LongSize: 8}
}

func TestPlanFollowsEachThreadOnce(t *testing.T) {
	config := samplingConfig()
	config.PIDs = []int{7, 7}
	p, err := newPlan(config, fakeProc())
	require.NoError(t, err)
	assert.Equal(t, []int{7, 9}, p.tasks)
	assert.Equal(t, []int{0, 1}, p.CPUs)
	assert.Equal(t, "perf", p.Clock)

	config.PIDs = []int{9}
	p, err = newPlan(config, fakeProc())
	require.NoError(t, err)
	assert.Equal(t, []int{9}, p.tasks)
}

func TestPlanRefuses(t *testing.T) {
	for want, change := range map[string]func(*Config){
		`no clock "counter": choose perf`: func(c *Config) { c.Clock = "counter" },
		"allows 5000 samples a second":    func(c *Config) { c.SampleHz = 5001 },
		"there is no process 8":           func(c *Config) { c.PIDs = []int{7, 8} },
		"has nothing to record":           func(c *Config) { c.Buffers = make([]Buffer, 2) },
		"choose the CPUs":                 func(c *Config) { c.CPUs = nil },
		"cannot be negative":              func(c *Config) { c.BufferBytes = -1 },
	} {
		config := samplingConfig()
		change(&config)
		_, err := newPlan(config, fakeProc())
		assert.ErrorContains(t, err, want)
	}
}

func TestCPUList(t *testing.T) {
	var online []int
	for cpu := range 12 {
		if cpuList("0-2,5,8-9").has(cpu) {
			online = append(online, cpu)
		}
	}
	assert.Equal(t, []int{0, 1, 2, 5, 8, 9}, online)
	assert.True(t, cpuList("").has(3))
}
