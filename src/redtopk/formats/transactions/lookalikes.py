"""Files that would read as baskets, but probably are not. Each gets a message, never a guess."""

import re
from collections.abc import Sequence
from itertools import groupby

from ...errors import Origin, quote, quote_all
from ...options import Options
from ...transactions import Transactions
from ..source import Source

Rows = Sequence[list[str]]
_NUMBER = re.compile(r"[-+]?[\d.]+")


def refuse_lookalikes(source: Source, separators: str, numbers: Sequence[int], rows: Rows, options: Options) -> None:
    filled = [[cell for cell in row if cell] for row in rows]
    if len(rows) < 3:
        return
    cause = (
        _title(filled, _gap_below(numbers) or _has_holes_on_top(rows), separators)
        or _flags(rows)
        or _events(filled)
        or (None if options.weighted else _weights(filled) or _headless_long(filled) or _header(rows, separators))
    )
    if cause:
        raise source.origin.error(numbers[0], f"{cause}. If these are baskets, give --transactions-format baskets")


def refuse_unsplit_baskets(transactions: Transactions, origin: Origin) -> None:
    """With baskets `"a,b"` and `"a,b,c"` read as one item each, the pattern `a,b` would match only the first."""
    if transactions.events is not None or transactions.baskets.sizes.max(initial=0) != 1:
        return
    names = transactions.vocabulary.names[:1000]
    words = [word for name in names for word in set(re.findall(r"[^\s,;|]+", name))]
    if len(set(words)) < 0.8 * len(words):
        raise origin.error(
            None,
            f"every transaction is a single item, such as {quote(max(names[:20], key=len))}. Is a whole basket quoted "
            "as one cell, or is the separator wrong (--transactions-separator)? If not, give --transactions-format",
        )


def _is_numeric(row: Sequence[str]) -> bool:
    return all(map(_NUMBER.fullmatch, row))


def _gap_below(numbers: Sequence[int]) -> int:
    """How many rows stand above the file's only blank row, if that is near the top."""
    gaps = [place for place in range(1, len(numbers)) if numbers[place] > numbers[place - 1] + 1]
    return gaps[0] if len(gaps) == 1 and gaps[0] <= 5 and len(numbers) > 2 * gaps[0] else 0


def _has_holes_on_top(rows: Rows) -> bool:
    """Whether only the first row has empty cells before filled ones, as merged headings leave."""
    holes = [not all(row[: sum(map(bool, row))]) for row in rows]
    return holes[0] and not any(holes[1:])


def _is_foreign(top: Rows, rest: Rows) -> bool:
    """Whether no word of the top rows comes back, in a file whose other rows do share items."""
    cells = [cell for row in rest for cell in row]
    return len(set(cells)) < 0.8 * len(cells) and not {c for row in top for c in row if not c.isdigit()} & set(cells)


def _title(rows: Rows, gap: int, separators: str) -> str | None:
    if len({len(row) for row in rows}) == 1 and separators[0] != " ":
        return None
    top, rest = rows[: gap or 1], rows[gap or 1 :]
    first = top[0]
    worded = all(map(_is_numeric, rest)) and not _is_numeric(first)
    labelled = re.search(r"(?i)^```|:$|: |\b(baskets|transactions|orders|export(ed)?|report|data)\b", " ".join(first))
    capitalised = re.fullmatch(r"[A-Z]\S*( \S+){1,3}", separators[0].join(first)) and (
        (separators[0] == " " or len(first) == 1) and not any(cell[0].isupper() for row in rest for cell in row)
    )
    if worded or (not _is_numeric(first) and (gap or labelled or capitalised) and _is_foreign(top, rest)):
        return f"{quote(' '.join(first))} looks like a title or a header; delete the line, or start it with '# '"
    return None


def _flags(rows: Rows) -> str | None:
    if len({len(row) for row in rows}) > 1 or len(rows[0]) < 3:
        return None
    cells = [cell.lower() for row in rows for cell in row]
    if 3 * sum(cell in ("0", "0.0", "false") for cell in cells) > len(cells) and any(r.count("0") != 1 for r in rows):
        return "this looks like a one-hot table; it needs a header of item names, and --transactions-format onehot"
    return None


def _events(rows: Rows) -> str | None:
    if all(len(row) > 2 and row[0].isdigit() and row[1].isdigit() and not row[2].isdigit() for row in rows):
        return "this looks like a sequence and an event number before each basket; give --transactions-format cspade"
    return None


def _weights(rows: Rows) -> str | None:
    bracketed = all(re.fullmatch(r"\(\d+\)|\[\d+\]", row[-1]) for row in rows)
    if bracketed or all(len(row) > 1 and row[-1].isdigit() and not any(map(str.isdigit, row[:-1])) for row in rows):
        return "every line ends in a number, which looks like a weight; if so, give --weighted"
    return None


def _headless_long(rows: Rows) -> str | None:
    if len({len(row) for row in rows}) > 1 or len(rows[0]) < 2:
        return None
    ids, items = [row[0] for row in rows], [row[1] for row in rows]
    if not all(re.search(r"\d", cell) for cell in ids) or len(set(ids)) == len(ids):
        return None
    shapes, others = ({re.sub(r"\d+", "0", cell) for cell in cells} for cells in (ids, items))
    in_runs = len(list(groupby(ids))) == len(set(ids)) > 1
    apart = not set(ids) & {cell for row in rows for cell in row[1:]}
    if len(rows[0]) > 2:  # a column of few values is an attribute, as in a table of mushrooms
        is_long = in_runs and apart and len(rows) > 5 and len(set(ids)) > 2 + len(rows) // 50
    elif shapes == others == {"0"}:
        is_long = in_runs and len(set(map(tuple, rows))) == len(rows) > 7
    else:
        is_long = not shapes & others
    if is_long:
        return (
            "this looks like a row per order and item, with no header; "
            "if so, give --transactions-format long, or --id-column 1 --item-column 2"
        )
    return None


def _header(rows: Rows, separators: str) -> str | None:
    """A table of even width whose first row is unlike the rest, column by column."""
    first, rest = rows[0], rows[1:]
    if separators[0] == " " or len(first) < 2 or any(len(row) != len(first) for row in rest):
        return None
    named = [cell for cell in first if cell]
    if len(named) < len(first) - 1 or re.search(r"\d", "".join(named)) or not _is_foreign([named], rest):
        return None
    columns = [set(filter(None, column)) for column in zip(*rest, strict=True)]
    has_numbers = any(all(re.search(r"\d", cell) for cell in column) for column in columns if column)
    if has_numbers or (len(rest) > 5 and sum(map(len, columns)) == len(set().union(*columns))):
        return (
            f"this looks like a header ({quote_all(named)}), but not which columns hold the orders and the items. "
            "Name them with --id-column and --item-column, or give --transactions-format onehot"
        )
    return None
