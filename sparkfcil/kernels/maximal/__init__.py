"""The search for maximal itemsets, on the stack and the steps of the closed search."""
