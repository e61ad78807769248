// Package affinity keeps a recording off the CPUs, and out of the way of the tasks, that it must not disturb.
package affinity
