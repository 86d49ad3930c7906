"""One lattice for each group of baskets, such as a store's."""
