import pytest

from sparkfcil.redaction import redacted


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("s3a://AKID:hun/ter+2@bucket/sales", "s3a://***@bucket/sales"),
        ("postgresql://ann@corp:hun@ter2@db:5432/shop", "postgresql://***@db:5432/shop"),
        ("https://hunter2@example.org/a.csv", "https://***@example.org/a.csv"),
        ("https://example.org/a.csv?X-Amz-Signature=hunter2&code=3", "https://example.org/a.csv?***"),
        ("wasbs://box@account/a?sv=1&sig=hunter2&sp=r", "wasbs://box@account/a?sv=1&sig=***&sp=r"),
        ("jdbc:mysql://db/shop?user=ann&password=hun@ter2", "jdbc:mysql://db/shop?user=ann&password=***"),
        ("jdbc:sqlserver://db:1433;Password={hun;ter}}2};a=b", "jdbc:sqlserver://db:1433;Password=***;a=b"),
        ("jdbc:db2://db:50000/shop:password=hun ter2;", "jdbc:db2://db:50000/shop:password=***;"),
        ("jdbc:oracle:thin:ann/hunter2@db:1521/shop", "jdbc:oracle:thin:***@db:1521/shop"),
        ("Server=db;PWD=hunter2", "Server=db;PWD=***"),
        ("--option fs.s3a.secret.key=hunter2 failed", "--option fs.s3a.secret.key=*** failed"),
    ],
)
def test_secrets_are_stripped_from_text(text, expected):
    assert redacted(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "abfss://container@account.dfs.core.windows.net/sales",
        "hdfs://namenode:8020/users/ann@corp/sales",
        "/lake/token=7/day=1/part-?.csv",
        "InvoiceNo not like 'C%' and Quantity > 0",
        "{class=passenger, pass=yes}",
    ],
)
def test_text_without_secrets_is_kept(text):
    assert redacted(text) == text


def test_nested_values_are_stripped_by_key_and_the_original_is_kept():
    details = {
        "options": {"sfPassword": 1234, "fs.azure.account.key.shop": "hunter2", "dbtable": "sales"},
        "paths": ("s3a://AKID:hunter2@bucket/a",),
        "dropped": {"rows without a token": 3},
    }
    assert redacted(details) == {
        "options": {"sfPassword": "***", "fs.azure.account.key.shop": "***", "dbtable": "sales"},
        "paths": ["s3a://***@bucket/a"],
        "dropped": {"rows without a token": 3},
    }
    assert details["options"]["sfPassword"] == 1234
