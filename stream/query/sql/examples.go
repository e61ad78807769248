package sql

// Example is a worked query. It runs on any trace, since it reads only the canonical tables and event.
type Example struct {
	Title, Text string
}

// Examples returns them, the simplest first.
func Examples() []Example {
	return []Example{
		{"Events by task and type", `SELECT comm, event, count(*) AS events
FROM event
GROUP BY comm, event ORDER BY events DESC LIMIT 20`},
		{"CPU time by task", `SELECT comm, sum(dur) / 1e6 AS ms
FROM cpu_slice WHERE pid != 0
GROUP BY comm ORDER BY ms DESC LIMIT 20`},
		{"Wakeup latency by task", `SELECT comm, count(*) AS waits, median(dur) AS p50, percentile(dur, 99) AS p99, max(dur) AS worst
FROM wait
GROUP BY comm ORDER BY worst DESC LIMIT 20`},
		{"The longest waits, as a lane", `SELECT ts, dur, comm, pid, cpu, stream
FROM wait ORDER BY dur DESC LIMIT 100`},
		{"Wakeups a millisecond, as a counter", `SELECT ts / 1000000 * 1000000 AS ts, 1000000 AS dur, count(*) AS value
FROM wait GROUP BY 1`},
		{"The most irregular wakeups", `SELECT comm, pid, median(period) AS usual, max(period) AS longest
FROM (SELECT comm, pid, ts - lag(ts) OVER (PARTITION BY stream, pid ORDER BY ts) AS period FROM wait)
GROUP BY comm, pid HAVING count(period) >= 10 ORDER BY 1.0 * longest / usual DESC LIMIT 20`},
		{"Who had the CPU while others waited", `SELECT w.comm AS waiter, c.comm AS holder, sum(overlap(w.ts, w.dur, c.ts, c.dur)) AS ns
FROM wait w JOIN cpu_slice c ON c.stream = w.stream AND c.cpu = w.cpu AND c.ts < w.ts_end AND c.ts_end > w.ts
GROUP BY waiter, holder ORDER BY ns DESC LIMIT 20`},
		{"Each slice's time by state", `SELECT s.name, t.state, sum(overlap(s.ts, s.dur, t.ts, t.dur)) AS ns
FROM slice s JOIN thread_state t ON t.stream = s.stream AND t.pid = s.pid AND t.ts < s.ts_end AND t.ts_end > s.ts
GROUP BY s.name, t.state ORDER BY ns DESC LIMIT 20`},
	}
}
