"""A query that names one item against mining everything and filtering, and questions on kept baskets."""

from pyspark.sql import functions as F

import sparkfcil
from benchmarks.cases import Case
from benchmarks.harness import Contender, data_file, expect, print_table, race, scratch, session
from sparkfcil.queries.answering import Queries

CONFIDENCE = 0.5
CHESS, RETAIL = Case("chess", 959), Case("retail", 44)
# Each query's sides, and the same as constraints of `sparkfcil rules`.
ON_CHESS = {
    "(24), *": {"antecedent_has": "24", "max_antecedent": 1},
}
ON_RETAIL = {
    "first": ("(41, *), *", {"antecedent_has": "41"}),
    "repeated": ("(41, *), *", {"antecedent_has": "41"}),
    "refined": ("(41, *), (48)", {"antecedent_has": "41", "consequent_has": "48", "max_consequent": 1}),
}
SEQUENCES, SEQUENCE_COUNT, SEQUENCE_ITEM = "SIGN", 10, "62"


def run(repeats: int) -> None:
    with scratch() as new_output, session({"spark.sql.shuffle.partitions": "4"}) as spark:
        _on_kept_baskets(spark, new_output, repeats)
        rows = [_rules(spark, new_output, sides, repeats) for sides in ON_CHESS]
        rows.append(_sequences(spark, new_output, repeats))
        print_table(
            "From a text file to a published answer",
            ["Case", "WITH", "Rows", "Mining everything, s", "Query, s", "Speed-up"],
            rows,
        )


def _rule_query(case: Case, sides: str) -> str:
    thresholds = f"SUPPORT COUNT {case.count} CONFIDENCE {CONFIDENCE}"
    return f"MINING ASSOCIATION RULES FROM {_quoted(case.path)} WITH {sides} {thresholds}"


def _quoted(path: str) -> str:
    return "'" + path.replace("'", "''") + "'"


def _fingerprint(frame) -> tuple[int, int]:
    return tuple(frame.agg(F.count("*"), F.bit_xor(F.xxhash64(*frame.columns))).first())


def _rules(spark, new_output, sides: str, repeats: int) -> tuple:
    """The peer is our quickest way without a query: the whole lattice, and only the wanted rules of it."""

    def everything():
        options = {"min_count": CHESS.count, "min_confidence": CONFIDENCE, **ON_CHESS[sides]}
        return sparkfcil.mine(CHESS.path, spark=spark, output=new_output(), **options).rules()

    return str(CHESS), sides, *_against(spark, new_output, _rule_query(CHESS, sides), everything, repeats)


def _sequences(spark, new_output, repeats: int) -> tuple:
    """Whatever holds a match is a match here, so the maximal matches are among the maximal sequences."""
    path, pattern = str(data_file(f"sequences/{SEQUENCES}.txt")), f"*, ({SEQUENCE_ITEM}, *), *"
    text = f"MINING SEQUENTIAL PATTERNS FROM {_quoted(path)} WITH {pattern} SUPPORT COUNT {SEQUENCE_COUNT}"

    def everything():
        maximal = sparkfcil.mine_sequences(path, spark=spark, min_count=SEQUENCE_COUNT, output=new_output())
        items = F.flatten("sequence").cast("array<string>")
        maximal.where(F.array_contains(items, SEQUENCE_ITEM)).write.parquet(output := new_output())
        return spark.read.parquet(output)

    return f"{SEQUENCES} {SEQUENCE_COUNT}", pattern, *_against(spark, new_output, text, everything, repeats)


def _against(spark, new_output, text: str, everything, repeats: int) -> tuple:
    def ask():
        return sparkfcil.query(spark, text, output=new_output())

    wanted = _fingerprint(ask())

    def check(found) -> None:
        expect(_fingerprint(found), wanted)

    contenders = {"everything": Contender(everything, check, is_slow=True), "query": Contender(ask, check)}
    times = race(contenders, repeats)
    return wanted[0], *times.values(), f"{times['everything'] / times['query']:.1f}×"


def _on_kept_baskets(spark, new_output, repeats: int) -> None:
    """From the text to collected rows. The first question also reads the file."""
    lattice = sparkfcil.mine(RETAIL.path, spark=spark, min_count=RETAIL.count, output=new_output())
    with Queries(spark) as queries:

        def contender(name: str) -> Contender:
            sides, constraints = ON_RETAIL[name]
            wanted = sorted(lattice.rules(min_confidence=CONFIDENCE, **constraints).collect())
            sizes[name] = len(wanted)

            def ask():
                if name == "first":
                    queries.close()
                return queries.ask(_rule_query(RETAIL, sides)).collect()

            ask()
            return Contender(ask, lambda rules: expect(sorted(rules), wanted))

        sizes: dict[str, int] = {}
        times = race({name: contender(name) for name in ON_RETAIL}, repeats)
    print_table(
        f"Questions on {RETAIL}, in one session",
        ["Question", "WITH", "Rules", "s"],
        [(name, ON_RETAIL[name][0], sizes[name], times[name]) for name in ON_RETAIL],
    )
