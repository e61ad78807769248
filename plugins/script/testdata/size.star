# Tells the size of each disk request.
decorate("block_rq_issue", lambda e: "%d KiB" % (e.nr_sector // 2))
