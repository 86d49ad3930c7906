"""The miner in one process, over Arrow batches. `local` and the Spark stages are both built from it."""
