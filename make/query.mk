.PHONY: compare-duckdb

DUCKDB ?= duckdb
SEED ?= 1
ROUNDS ?= 20

# Random group-bys and SQL queries, against DuckDB over the exported rows.
compare-duckdb:
	DUCKDB=$(DUCKDB) SEED=$(SEED) ROUNDS=$(ROUNDS) CGO_ENABLED=0 go test -tags nogui -count 1 -v -run AgreeWithDuckDB ./app/cli
