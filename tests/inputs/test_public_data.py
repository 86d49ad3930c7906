import pytest

from tests.inputs.reading import read

RETAIL = {"basket": "InvoiceNo", "item": "StockCode"}


@pytest.mark.parametrize(
    ("name", "options", "baskets", "items"),
    [
        ("groceries.csv", {"layout": "baskets"}, 9835, 169),
        ("Market_Basket_Optimisation.csv", {"layout": "baskets", "ignore_column": 1}, 7501, 119),
        (
            "Groceries_dataset.csv",
            {"basket": ["Member_number", "Date"], "item": "itemDescription"},
            14963,
            167,
        ),
        ("basket_analysis.csv", {"layout": "onehot"}, 999, 16),
        ("mushrooms.csv", {"layout": "table"}, 8124, 119),
        ("tealady.cxt", {}, 18, 14),
        ("contextPasquierWithNames.txt", {}, 5, 5),
    ],
)
def test_files_as_their_owners_saved_them(spark, public_data, name, options, baskets, items):
    found = read(spark, public_data / "real" / name, **options).baskets
    assert (found.total(), len(frozenset().union(*found))) == (baskets, items)


def test_prices_below_one_are_above_zero(spark, public_data):
    folder = public_data / "real" / "online_retail"
    rows = sum(len(path.read_text().splitlines()) - 1 for path in folder.iterdir())
    found = read(spark, folder, where="UnitPrice > 0", **RETAIL)
    assert rows - found.tally["rows removed by --where"] == 22_345
