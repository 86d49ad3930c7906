"""The Spark stages of a mining job: encode, plan, mine, merge."""
