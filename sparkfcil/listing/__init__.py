"""Frequent and maximal itemsets straight from baskets."""
