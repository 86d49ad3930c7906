"""`--where`: Spark SQL, except that text meets a number as a decimal, whatever Spark's settings.

Left alone, Spark casts the text to the number's type. `price > 0` then fails on '0.85' or, with ANSI
mode off, silently reads it as 0.
"""

import re

from pyspark.errors import ParseException, PySparkException
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from sparkfcil.errors import InputError

_TOKEN = re.compile(
    r"""--[^\n]*|/\*.*?\*/|(?:[rRxX])?(?:(?:'(?:[^'\\]|\\.)*')+|(?:"(?:[^"\\]|\\.)*")+)"""
    r"|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?\w*|(?:\w|`[^`]*`)(?:\w|`[^`]*`|\.)*"
    r"|<=>|>>>?|<<|=>|<=|>=|<>|!=|==|->|\|\||::|\S",
    re.DOTALL,
)
_TEXT, _DECIMAL = "string", "decimal(38, 18)"
_COMPARISONS = {"=", "==", "!=", "<>", "<", "<=", ">", ">=", "<=>", "between", "in"}
_ARITHMETIC = {"+", "-", "*", "/", "%", "div"}
_CLAUSES = {"and", "or", "when", "then", "else", ",", "->"}
_NUMBER_PICKERS = {"coalesce", "nvl", "ifnull", "nullif", "greatest", "least"}


def names_in(sql: str) -> set[str]:
    """Every word that may name a column."""
    return {token.strip("`") for token in _TOKEN.findall(sql)}


def condition(frame: DataFrame, sql: str, columns: list[str] | None = None) -> Column:
    """`columns` are the names to offer where the condition has an unknown one."""
    try:
        _check_syntax(frame, sql)
        tokens = [token for token in _TOKEN.findall(sql) if not token.startswith(("--", "/*"))]
        keep = F.expr(_Rewriter(frame).sequence(tokens[::-1], None))
        _analyse(frame.where(keep))
    except PySparkException as error:
        cause = re.split(r" SQLSTATE| Did you mean|;? line \d|\n", str(error).strip())[0]
        names = ", ".join((columns or frame.columns)[:30])
        raise InputError(f"--where {sql!r} cannot be used: {cause} The columns are {names}.") from None
    return keep


def _analyse(frame: DataFrame) -> None:
    """Spark Connect analyses a plan only when asked for a schema that it cannot foresee."""
    _ = frame.selectExpr("1").schema


def _check_syntax(frame: DataFrame, sql: str) -> None:
    try:
        _analyse(frame.where(sql))
    except ParseException:
        raise
    except PySparkException:
        pass  # names and types are judged after the rewriting


class _Rewriter:
    """Finds the operands of comparisons and arithmetic, and asks Spark's analyzer for their types."""

    def __init__(self, frame: DataFrame) -> None:
        self._frame = frame
        self._padded = {name.strip().lower(): f"`{name}`" for name in frame.columns if name != name.strip()}

    def sequence(self, stack: list[str], closer: str | None, picks_number: bool = False) -> str:
        parts = self._parts(stack, closer)
        clauses: list[list[str]] = [[]]
        for part in parts:
            words = [word.lower() for word in clauses[-1]]
            in_between = part.lower() == "and" and "between" in words and "and" not in words
            leading_not = part.lower() in ("not", "!") and not words
            if (part.lower() in _CLAUSES and not in_between) or leading_not:
                clauses += [[part], []]
            else:
                clauses[-1].append(part)
        texts = [self._comparison(clause) for clause in clauses]
        return " , ".join(self._alike(texts[::2])) if picks_number else " ".join(texts)

    def _parts(self, stack: list[str], closer: str | None) -> list[str]:
        """Tokens up to `closer`, with each bracket, call and CASE rewritten and joined into one part."""
        parts: list[str] = []
        while stack and (token := stack.pop()).lower() != closer:
            before = parts[-1].lower() if parts else "("
            if token.lower() == "case" and "end" in map(str.lower, stack):
                parts.append(f"case {self.sequence(stack, 'end')} end")
            elif token in ("(", "["):
                end = ")" if token == "(" else "]"
                group = token + self.sequence(stack, end, before in _NUMBER_PICKERS) + end
                is_call = before.isidentifier() and before not in _CLAUSES | _COMPARISONS | {"not", "div"}
                parts.append(parts.pop() + group if is_call or token == "[" else group)
            else:
                parts.append(self._padded.get(token.strip("`").lower(), token))
        return parts

    def _comparison(self, parts: list[str]) -> str:
        words = [part.lower() for part in parts]
        at = next((index for index, word in enumerate(words) if word in _COMPARISONS), None)
        if not at or "as" in words:
            return self._arithmetic(parts)
        start = at - 1 if words[at - 1] == "not" else at
        left, operator = self._arithmetic(parts[:start]), " ".join(parts[start : at + 1])
        if words[at] == "between":
            middle = words.index("and", at)
            bounds = [self._arithmetic(parts[at + 1 : middle]), self._arithmetic(parts[middle + 1 :])]
            left, low, high = self._alike([left, *bounds])
            return f"{left} {operator} {low} and {high}"
        right = self._arithmetic(parts[at + 1 :])
        if words[at] == "in":
            return f"{self._alike([left, f'array{right}[0]'])[0]} {operator} {right}"
        return f" {operator} ".join(self._alike([left, right]))

    def _arithmetic(self, parts: list[str]) -> str:
        words = ["", *(part.lower() for part in parts), ""]
        if "interval" in words:
            return " ".join(parts)
        return " ".join(
            _read_as(_DECIMAL, part) if {before, after} & _ARITHMETIC and self._type(part) == _TEXT else part
            for before, part, after in zip(words, parts, words[2:], strict=False)
        )

    def _alike(self, operands: list[str]) -> list[str]:
        types = [self._type(operand) for operand in operands]
        target = next((found for found in types if found not in (None, _TEXT)), None)
        return [
            _read_as(target, operand) if target and found == _TEXT else operand
            for operand, found in zip(operands, types, strict=True)
        ]

    def _type(self, sql: str) -> str | None:
        try:
            found = None if sql == "*" else self._frame.selectExpr(sql).schema[0].dataType
        except PySparkException:
            return None  # no expression by itself; a real mistake is reported for the whole condition
        if isinstance(found, T.NumericType):
            return _DECIMAL
        if isinstance(found, T.StringType | T.DateType | T.TimestampType | T.BooleanType):
            return found.typeName()
        return None


def _read_as(target: str, sql: str) -> str:
    """Blank text is null. Other text must convert, since to drop its row would be a guess."""
    kind, name = "number" if target == _DECIMAL else target, re.sub(r"[^\w ().,]", "", sql)
    before = f'\\nsparkfcil.errors.InputError: --where uses {name} as a {kind}, but it holds "'
    after = '". Correct the value, compare with quoted text, or convert it with try_cast.\\n\\n'
    refusal = f"raise_error(concat('{before}', {sql}, '{after}'))"
    return f"coalesce(try_cast({sql} as {target}), if(trim({sql}) != '', {refusal}, null))"
