"""Reading samples with engines: workers, time-outs, the cache and the cluster."""
