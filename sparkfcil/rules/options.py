"""Which rules are wanted. Everything that can be refused without the lattice is refused here."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any

from sparkfcil.errors import InputError, one_of
from sparkfcil.rules.constraints import Item, Side
from sparkfcil.thresholds import Share, exact_share, optional_count

BASES = ("min-max", "reduced", "exact", "luxenburger", "all")
MEASURES = ("support", "confidence", "lift", "leverage", "conviction", "jaccard", "kulczynski", "zhang")
RANKINGS = (*MEASURES, "freq", "p_value")
CORRECTIONS = ("bonferroni", "none")

# One task ranks the best rules in memory.
MAX_TOP = 5_000_000

Items = Item | Iterable[Item] | None


@dataclass(frozen=True, kw_only=True)
class RuleOptions:
    """Made by `of`. See docs/rules.md."""

    min_confidence: Fraction
    basis: str
    antecedent: Side
    consequent: Side
    min_lift: Fraction | None
    min_improvement: Fraction | None
    productive: bool
    p_value: bool
    significance: Fraction | None
    correction: str
    top: int | None
    by: str

    @classmethod
    def of(
        cls,
        *,
        min_confidence: Share | None = None,
        basis: str | None = None,
        max_antecedent: int | None = None,
        max_consequent: int | None = None,
        antecedent_has: Items = None,
        antecedent_lacks: Items = None,
        consequent_has: Items = None,
        consequent_lacks: Items = None,
        min_lift: Share | None = None,
        min_improvement: Share | None = None,
        productive: bool | None = None,
        p_value: bool | None = None,
        significance: Share | None = None,
        correction: str | None = None,
        top: int | None = None,
        by: str | None = None,
    ) -> "RuleOptions":
        """The keywords are the flags of `sparkfcil rules`, and None is a flag that was not given."""
        confidence = _share(min_confidence, "--min-confidence")
        if confidence is None:
            raise InputError("Rules need a least confidence: --min-confidence 0.8, for example.")
        antecedent = _side("antecedent", antecedent_has, antecedent_lacks, max_antecedent)
        consequent = _side("consequent", consequent_has, consequent_lacks, max_consequent)
        basis = one_of(basis or ("all" if antecedent or consequent else "min-max"), BASES, "--basis")
        if basis != "all" and (antecedent or consequent):
            raise InputError(
                f"Size caps and item constraints select from all rules, and would lose some in the {basis} "
                "basis. Leave out --basis."
            )
        improvement = _share(min_improvement, "--min-improvement")
        if improvement == 0:
            raise InputError(
                "--min-improvement must be above 0. For any improvement at all use --productive."
            )
        if by and top is None:
            raise InputError("--by says how --top ranks the rules. Add --top N.")
        if correction and significance is None:
            raise InputError("--correction applies to a test. Add --significance 0.05, for example.")
        if (top := optional_count(top, "--top")) and top > MAX_TOP:
            raise InputError(f"--top takes at most {MAX_TOP:,}. For more, sort the whole result in Spark.")
        return cls(
            min_confidence=confidence,
            basis=basis,
            antecedent=antecedent,
            consequent=consequent,
            min_lift=_lift(min_lift),
            min_improvement=improvement,
            productive=bool(productive),
            p_value=bool(p_value) or significance is not None or by == "p_value",
            significance=_share(significance, "--significance"),
            correction=one_of(correction or "bonferroni", CORRECTIONS, "--correction"),
            top=top,
            by=one_of(by or "confidence", RANKINGS, "--by"),
        )

    @property
    def needs_test_count(self) -> bool:
        return self.significance is not None and self.correction == "bonferroni"

    @property
    def needs_rivals(self) -> bool:
        return self.productive or self.min_improvement is not None

    @property
    def is_filtered(self) -> bool:
        """Whether rules that the search finds may yet be dropped."""
        return self.needs_rivals or (self.min_lift, self.significance, self.top) != (None, None, None)

    def describe(self) -> dict[str, Any]:
        """For the manifest."""
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return {
            name: vars(value)
            if isinstance(value, Side)
            else float(value)
            if isinstance(value, Fraction)
            else value
            for name, value in values.items()
        }


OPTION_NAMES = tuple(RuleOptions.of.__kwdefaults__ or ())


def requested_rules(given: dict[str, Any]) -> RuleOptions | None:
    """The options among `given`, or None where no rules are asked for."""
    options = {name: given[name] for name in OPTION_NAMES if given.get(name) is not None}
    return RuleOptions.of(**options) if any(value is not False for value in options.values()) else None


def _share(value: Share | None, flag: str) -> Fraction | None:
    if value is None:
        return None
    share = exact_share(value, flag)
    if not 0 <= share <= 1:
        remedy = f" For a percentage write {value}%." if 1 < share <= 100 and "%" not in str(value) else ""
        raise InputError(f"{flag} must be from 0 to 1, not {value}.{remedy}")
    return share


def _lift(value: Share | None) -> Fraction | None:
    try:
        lift = None if value is None else Fraction(str(value).strip())
        if lift is None or 0 <= lift < 2**63:
            return lift
    except (ValueError, ZeroDivisionError):
        pass
    raise InputError(f"--min-lift takes a ratio such as 1.5, not {value!r}.")


def _side(name: str, required: Items, barred: Items, max_size: int | None) -> Side:
    def listed(items: Items) -> tuple[Item, ...]:
        if items is None:
            return ()
        return tuple(items) if isinstance(items, Iterable) and not isinstance(items, str) else (items,)

    return Side(
        required=listed(required), barred=listed(barred), max_size=optional_count(max_size, f"--max-{name}")
    )
