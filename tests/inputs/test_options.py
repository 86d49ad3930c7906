import argparse
import subprocess
import sys
from dataclasses import fields, replace

import pytest

from sparkfcil.cli.reading import add_reading_arguments, read_options
from sparkfcil.errors import InputError
from sparkfcil.inputs.options import ReadOptions


def parsed(*arguments):
    parser = argparse.ArgumentParser()
    add_reading_arguments(parser)
    return parser.parse_args(arguments)


def test_every_option_is_a_flag_that_defaults_to_none():
    assert vars(parsed()) == dict.fromkeys(each.name for each in fields(ReadOptions))
    assert read_options(parsed()) == ReadOptions()


def test_flags_and_keywords_give_the_same_options():
    flags = parsed(
        "--basket", "id", "--item", "sku", "--option", "url=a=b", "--separator", "tab", "--no-header"
    )
    options = ReadOptions(basket="id", item="sku", option={"url": "a=b"}, separator="\t", header=False)
    assert read_options(flags) == options == replace(options)
    assert (options.layout, options.basket) == ("long", ("id",))


def test_passwords_stay_out_of_the_repr():
    assert "hunter2" not in repr(ReadOptions(option="password=hunter2"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"layout": "wide"}, "one of baskets, long"),
        ({"item": "sku"}, "both --basket COL and --item COL"),
        ({"layout": "onehot", "item": "sku"}, "--item does not apply"),
        ({"encoding": "klingon"}, "--encoding klingon is unknown"),
        ({"encoding": "hex"}, "--encoding hex is unknown"),
        ({"skip_lines": -1}, "--skip-lines"),
        ({"header": "no"}, "true or false"),
        ({"separator": ""}, "--separator"),
        ({"option": ["multiLine"]}, "KEY=VALUE"),
        ({"roll_up": "aisle"}, "add --lookup"),
        ({"lookup": "products.csv", "lookup_key": "sku"}, "either --lookup-name COL or --roll-up COL"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        ReadOptions(**options)


def test_the_flags_need_no_spark():
    code = "import sys, sparkfcil.cli.reading; sys.exit('pyspark' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
