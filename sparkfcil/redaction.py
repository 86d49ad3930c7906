"""Stripping secrets from whatever reaches a manifest, a message or a log."""

import re
from collections.abc import Mapping
from typing import Any

HIDDEN = "***"

_SECRET_NAME = re.compile(
    r"password|passwd|passphrase|secret|token|credential|signature|authorization|jaas|user\.info"
    r"|(?:access|account|api|private|encryption|subscription)[._-]?key",
    re.IGNORECASE,
)
# In text these count only inside a URL or a connection string, since `pass=yes` may be an item.
_SHORT_SECRET_NAME = re.compile(r"(?:^|[._-])(?:pwd|pass|sig|sas|auth)(?:$|[._-])", re.IGNORECASE)
# A password may hold "/" and "@". Digits that end the authority are a port.
_LOGIN = re.compile(r"(?<=://)[^\s/:;?\[]*:(?!\d+[/;?,])[^\s@]*@(?:[^\s/@]*@)*")
_BARE_TOKEN = re.compile(r"(https?://)[^\s/?@]+@", re.IGNORECASE)
_ORACLE_LOGIN = re.compile(r"(jdbc:oracle:\w+:)[^\s@/]+/\S*@", re.IGNORECASE)
_WEB_QUERY = re.compile(r"(https?://[^\s?]*\?)[^\s'\"]+", re.IGNORECASE)
_SETTING_NAME = re.compile(r"(?<![\w./-])([\w.-]+)=")
_SETTING_VALUE = re.compile(r"""\{(?:[^}]|\}\})*\}|"[^"]*"|'[^']*'|[^;&\n]*(?=;)|[^\s&]*""")


def redacted(value: Any) -> Any:
    """A copy of a string, or of nested dicts and lists, with `***` in place of each secret."""
    if isinstance(value, str):
        return _redacted_text(value)
    if isinstance(value, Mapping):
        return {
            redacted(key): HIDDEN if _names_secret(key) else redacted(inner) for key, inner in value.items()
        }
    if isinstance(value, list | tuple):
        return [redacted(inner) for inner in value]
    return value


def _names_secret(key: object) -> bool:
    """Option names have no spaces, whereas keys that are prose, such as reasons for dropping rows, do."""
    if not isinstance(key, str) or " " in key:
        return False
    return bool(_SECRET_NAME.search(key) or _SHORT_SECRET_NAME.search(key))


def _redacted_text(text: str) -> str:
    pieces, done = [], 0
    for setting in _SETTING_NAME.finditer(text):
        start, name = setting.start(), setting[1]
        joined = text.endswith(("?", "&", ";", "; ", ":"), 0, start)
        if start >= done and (_names_secret(name) if joined else _SECRET_NAME.search(name)):
            secret = _SETTING_VALUE.match(text, setting.end())
            assert secret is not None
            pieces += [text[done : setting.end()], HIDDEN]
            done = secret.end()
    text = "".join(pieces) + text[done:]
    text = _LOGIN.sub(f"{HIDDEN}@", text)
    text = _BARE_TOKEN.sub(rf"\1{HIDDEN}@", text)
    text = _ORACLE_LOGIN.sub(rf"\1{HIDDEN}@", text)
    # Any parameter of a signed link may be the one that grants access.
    return _WEB_QUERY.sub(rf"\1{HIDDEN}", text)
