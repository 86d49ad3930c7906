"""Small inputs that the tests share."""

from hypothesis import strategies as st

BOOKSHOP = [list(basket) for basket in ["ALDPN", "LCPM", "ALDNP", "ALCPMN", "ALCDPMN", "CDMNHL"]]

random_baskets = st.lists(st.lists(st.integers(0, 7), max_size=8), min_size=1, max_size=12)


def spelt(items):
    return "".join(sorted(items))
