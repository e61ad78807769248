// Package affinity keeps a recording off the CPUs that it must not disturb.
package affinity
