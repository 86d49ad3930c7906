"""The BVCL miner and the steps that turn its findings into tables."""
