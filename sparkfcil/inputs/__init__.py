"""Files, tables and DataFrames as baskets."""
