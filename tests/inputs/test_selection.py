import pytest

from sparkfcil.errors import InputError
from sparkfcil.inputs.options import ReadOptions
from sparkfcil.inputs.read import read_baskets
from tests.inputs.reading import bag, read


@pytest.fixture
def baskets(spark):
    return spark.sql("select * from values (array(1, 2, 3)), (array(3)), (array(4, 1)) as t(items)")


def test_a_basket_emptied_by_the_lists_still_counts(spark, baskets, write):
    wanted = write('\ufeff1 \r\n\r\n"2"\r\n3\r\n', "wanted.txt")
    found = read(spark, baskets, include_file=wanted, exclude=3)
    assert found.baskets == {frozenset([1, 2]): 1, frozenset(): 1, frozenset([1]): 1}
    assert found.tally == {"items removed by --exclude": 2, "items outside --include": 1}


def test_items_roll_up_to_categories(spark, baskets, write):
    products = write("SKU;Aisle\n1;drinks\n2;drinks\n2;drinks\n3;bags\n4;\n")
    found = read(spark, baskets, lookup=products, lookup_key="sku", roll_up="aisle", exclude="bags")
    assert found.baskets == bag("drinks / / drinks")
    assert found.tally == {"items removed by --exclude": 2, "items without a category in --lookup": 1}


def test_an_item_has_one_category(spark, baskets):
    products = spark.sql("select 1 sku, explode(array('drinks', 'food')) aisle")
    with pytest.raises(InputError, match="'1' in both 'drinks' and 'food'"):
        read(spark, baskets, lookup=products, lookup_key="sku", roll_up="aisle")


def test_an_item_gets_its_commonest_name(spark, baskets, write):
    products = write("sku,title\n1,tea\n1,damaged\n1,tea\n02,jam\nX,nut\n3,\n")
    options = ReadOptions(lookup=products, lookup_key="sku", lookup_name="title")
    source = read_baskets(spark, baskets, options)
    assert [row.asDict() for row in source.names.collect()] == [{"item": 1, "name": "tea"}]
    assert source.paths == (str(products),)
