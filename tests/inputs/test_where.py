import pytest

from sparkfcil.errors import InputError
from sparkfcil.executors import own_errors
from sparkfcil.inputs.where import condition
from tests.inputs.reading import read

ROWS = """select * from values
    (1, '0.85', '2', '9007199254740993', '2024-01-05', 'it''s'),
    (2, '0', '10', '9007199254740992', '2024-02-05', 'price > 0'),
    (3, '2.5', '-1', 'C1', '', 'n/a'),
    (4, '', null, null, null, null) as t(id, price, ` Unit count`, code, day, note)"""

KEPT = {
    "price > 0": [1, 3],
    "0 < PRICE and not (trim(price)) >= 1": [1],
    "price not between 0 and 1 or price in (0, 7)": [2, 3],
    "price * `unit count` > 1": [1],
    "`unit count` > id": [1, 2],
    "coalesce(price, 1) > 0.5": [1, 3, 4],
    "case when price > 0 then price else '9' end < 1": [1],
    "code not like 'C%' and code = 9007199254740993": [1],
    "day > date'2024-01-31' -- February": [2],
    "note = 'price > 0' or price > '1'": [2, 3],
    "try_cast(note as int) is null and price = 0": [2],
}


@pytest.mark.parametrize("ansi", ["true", "false"])
def test_text_meets_numbers_as_decimals(spark, setting, ansi):
    setting("spark.sql.ansi.enabled", ansi)
    frame = spark.sql(ROWS)
    rows = frame.select("id", *(condition(frame, sql) for sql in KEPT)).collect()
    assert {sql: [row.id for row in rows if row[at]] for at, sql in enumerate(KEPT, 1)} == KEPT
    with pytest.raises(InputError, match='uses code as a number, but it holds "C1"'), own_errors():
        frame.where(condition(frame, "code > 0")).collect()


@pytest.mark.parametrize("sql", ["cost > 0", "price >", "price", "price > 0) or (true", "count(*) > 1"])
def test_a_bad_condition_gets_one_line(spark, sql, caplog, capfd):
    with pytest.raises(InputError, match="The columns are id, price") as raised:
        read(spark, spark.sql(ROWS), layout="table", where=sql)
    assert "\n" not in str(raised.value)
    assert "Exception" not in capfd.readouterr().err + caplog.text
