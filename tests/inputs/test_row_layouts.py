import pyarrow as pa
import pytest

from sparkfcil.errors import InputError
from sparkfcil.inputs.weights import weights_of
from tests.inputs.reading import bag, read


def test_an_array_column(spark):
    frame = spark.sql(
        "select * from values (1, array('tea', 'tea', null, ' '), 2), (2, null, null), (3, array(), 1), "
        "(4, array('jam'), 0), (5, array('jam'), 1) as t(id, goods, n)"
    )
    found = read(spark, frame, keys=True, weight="n", where="id < 5")
    assert found.keyed == {(1,): {"tea"}, (3,): set()}
    assert found.baskets == bag("tea / tea / ")
    assert found.tally == {
        "rows removed by --where": 1,
        "null baskets": 1,
        "null or blank items": 2,
        "baskets of weight 0": 1,
    }


def test_items_is_the_usual_one_of_several_arrays(spark):
    frame = spark.sql("select array(1.5) prices, array(3, 8000000000) items")
    assert read(spark, frame).baskets == {frozenset([3, 8000000000]): 1}


def test_a_text_column_of_items(spark, write):
    path = write('id,goods\n1,"tea, jam ,"\n2,tea\n3,\n')
    found = read(spark, path, items_col="goods", item_separator=",")
    assert (found.baskets, found.tally) == (
        bag("tea jam / tea"),
        {"null baskets": 1, "null or blank items": 1},
    )


def test_one_hot_text(spark, write):
    path = write("Report\n\n,tea,jam,nut,\n0,2,0,TRUE,\n1,0.0,,no,\n2,x,0.5,F,\n")
    assert read(spark, path, layout="onehot").baskets == bag("tea nut / / tea jam")


def test_one_hot_columns_of_any_type(spark):
    frame = spark.sql(
        "select * from values ('a', true, 2, double('nan'), 0.0, null), ('b', null, 0, 1e-9D, 0.5, null)"
    ).toDF("id", "tea", "Tea", "jam", "nut", "oil")
    found = read(spark, frame, keys=True, layout="onehot", ignore_column="ID")
    assert found.keyed == {("a",): {"tea", "Tea"}, ("b",): {"jam", "nut"}}


def test_a_categorical_table(spark, write):
    path = write("size;a;b\nsmall;1,5;2,5\n;1,5;042\n")
    found = read(spark, path, layout="table")
    assert found.baskets == bag("size=small a=1,5 b=2,5 / a=1,5 b=042")
    assert found.tally == {"null or blank items": 1}


def test_a_categorical_table_without_a_header(spark, write):
    found = read(spark, write("p,x\ne,x\n", "a.data"), layout="table", header=False)
    assert found.baskets == bag("1=p 2=x / 1=e 2=x")


def test_a_data_frame_with_an_item_in_each_cell(spark):
    frame = spark.sql("select * from values (1, 2L), (2, null)")
    assert read(spark, frame, layout="baskets").baskets == {frozenset([1, 2]): 1, frozenset([2]): 1}


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("tea,jam\n1,0\n0,maybe\n", {"layout": "onehot"}, "Column 'jam' holds 'maybe'"),
        ("tea,jam\n-1,0\n", {"layout": "onehot"}, "Column 'tea' holds '-1'"),
        ("tea,tea\n1,0\n", {"layout": "onehot"}, "two columns called 'tea'"),
        ("a,b\n1,x,y\n", {"layout": "table"}, "a row of 3 cells"),
        ("a,b\n1,x\nEnd\n", {"layout": "table"}, "a row of 1 cells"),
        ("Drinks,,Food\na,b,c\n1,2,3\n", {"layout": "table"}, "Column 2 .* no name"),
        (",tea,jam\n0,1,0\n1,1,1\nTotal,2,1\n", {"layout": "onehot"}, "line of totals"),
        ("id,goods,n\n1,tea,2\nTotal,,2\n,,\n", {"basket": "id", "item": "goods"}, "line of totals"),
        ("a b\n1 2\n", {"layout": "table"}, "Add --separator"),
        ("a,a=b\nb=c,c\n", {"layout": "table"}, "could merge"),
        (
            "id,goods\n1,tea\n",
            {"basket": "id", "item": "sku"},
            "no column 'sku'. Its columns are 'id', 'goods'",
        ),
        ("id,goods\n1,tea\n", {"items_col": "goods"}, "--item-separator"),
        (
            "goods,id\n\"['a', 'b']\",1\n",
            {"items_col": "goods", "item_separator": ","},
            "lists written as text",
        ),
    ],
)
def test_refusals_of_text(spark, write, content, options, message):
    with pytest.raises(InputError, match=message):
        read(spark, write(content), **options)


def test_files_with_other_columns_are_never_mixed(spark, write, setting):
    write("tea,jam\n1,0\n", "days/1.csv")
    second = write("jam,tea,nut\n1,0,1\n", "days/2.csv")
    with pytest.raises(InputError, match=r"The columns of 2\.csv in"):
        read(spark, second.parent, layout="onehot")
    second.write_text("jam,tea\n" + "1,0\n" * 1000)
    setting("spark.sql.files.maxPartitionBytes", "3000")
    with pytest.raises(InputError, match="another order, and is read in parts"):
        read(spark, second.parent, layout="onehot")
    found = read(spark, second.parent, layout="onehot", option="multiLine=true")
    assert found.baskets == {frozenset(["tea"]): 1, frozenset(["jam"]): 1000}


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("select array(1.5D) items", r"cast\(items as array<string>\)"),
        ("select array(1) a, array(2) b", "--items-col"),
        ("select 1 id, 'tea' item", r"(?s)'id', 'item', and no array.*--basket COL --item COL"),
    ],
)
def test_refusals_of_data_frames(spark, query, message):
    with pytest.raises(InputError, match=message):
        read(spark, spark.sql(query))


def test_weights_are_whole_numbers():
    assert weights_of(pa.array(["3", "2.0", "1.2e1", "0"])).tolist() == [3, 2, 12, 0]
    assert weights_of(pa.array([2.0, 2e9])).tolist() == [2, 2 * 10**9]
    for wrong in (-1, 0.5, None, "1,000", "many", float("nan"), 10**13):
        with pytest.raises(InputError, match="--weight must hold whole numbers"):
            weights_of(pa.array([wrong]))
