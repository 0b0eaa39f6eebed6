"""Names and values in SQL, which stay text whatever they hold."""

import re
from collections.abc import Iterable

from ..data.errors import UsageError
from ..data.wording import CONTROL, quote

# One backslash, both in standard SQL and where it starts an escape. There, a bare one could swallow a closing quote.
_BACKSLASH = r"' || SUBSTR('\\', 1, 1) || '"


def identifier(name: str) -> str:
    return _quoted(name, '"')


def literal(text: str) -> str:
    return _quoted(text, "'").replace("\\", _BACKSLASH)


def among(expression: str, texts: Iterable[str]) -> str:
    literals = [literal(text) for text in sorted(set(texts))]
    return f"{expression} = {literals[0]}" if len(literals) == 1 else f"{expression} IN ({', '.join(literals)})"


def _quoted(text: str, mark: str) -> str:
    """Between these marks, only the mark itself means anything to SQL. But a terminal would obey an escape."""
    if any(not character.isspace() for character in re.findall(CONTROL, text)):
        raise UsageError(f"SQL cannot spell the control character in {quote(text)}. Remove it from the data")
    return mark + text.replace(mark, mark * 2) + mark
