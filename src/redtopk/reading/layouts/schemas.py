"""Give each column its type and its role, once. Options and names propose, and the values decide."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from ...data.errors import UsageError
from ...data.notes import Note
from ...data.schema import Field, Role, Schema, Type
from ...data.wording import quote_all, setting
from ..cells import FEW_VALUES, MISSING, is_blank, truth
from ..columns import Column, Rows, one_each
from ..names import Hint, words
from ..parameters import TransactionOptions
from ..sample import Sample
from ..values import numbers, type_of, type_of_column, without_missing
from .contexts import context_columns
from .layout import Layout
from .roles import Roles
from .weights import are_counts, weights, without_unseen

_TYPED_BY_SAMPLE = (Role.ID, Role.ITEM, Role.ITEM_ID, Role.CUSTOMER, Role.TIME, Role.LEFT_OUT)  # nothing rests on it
_CHANGING = 0.1  # of the transactions, at most, have several customers
# Values tell a price from an amount if more than this share of the lines fits one, and so many times the other's.
_TELLING_LINES, _CLEAR_LEAD = 1 / 3, 4


class SchemaBuilder:
    """Proposes roles, and so the columns to read, and then settles them. `known` is the schema of a table to follow."""

    def __init__(
        self,
        sample: Sample,
        layout: Layout,
        options: TransactionOptions,
        asked: Roles,
        known: Schema = (),
        declared: Mapping[int, Type | Role] | None = None,
    ) -> None:
        self._sample = sample
        self._layout, self._asked, self._has_sessions = layout, asked, options.session_gap is not None
        said = [*(declared or {}).items(), *((sample.column(name, "column"), word) for name, word in options.column)]
        said[:0] = [
            (sample.titles.index(column.name), word)
            for column in known
            if column.name in sample.titles
            if layout.format == "table" or (column.role is Role.ATTRIBUTE and self._describes(column.name))
            for word in (column.type, column.role)
        ]
        self._types = {place: word for place, word in said if isinstance(word, Type)}
        self._fixed = {place: word for place, word in said if isinstance(word, Role)}
        self._fixed |= {sample.column(name, "ignore_column"): Role.LEFT_OUT for name in options.ignore_column}
        self._has_named_ids, self._follows = bool(options.id_column), bool(known)

        roles = dict.fromkeys(asked.tested, Role.ATTRIBUTE)
        roles |= dict.fromkeys(layout.columns, Role.ATTRIBUTE if layout.format == "table" else Role.ITEM)
        roles |= dict.fromkeys(layout.ids, Role.ID) | ({} if layout.time is None else {layout.time: Role.TIME})
        for name in filter(options.given, ("across", "label_column")):
            roles.setdefault(sample.column(getattr(options, name), name), Role.ATTRIBUTE)
        if options.value_column is not None:
            roles[sample.column(options.value_column, "value_column")] = Role.AMOUNT
        self.roles = roles | {place: role for place, role in self._fixed.items() if role is not Role.LEFT_OUT}
        self._propose(Role.CUSTOMER, Hint.CUSTOMER, (Role.ATTRIBUTE, Role.ID))
        if layout.format == "lists":
            self._propose(Role.WEIGHT, Hint.WEIGHT, (Role.ATTRIBUTE,))
        self._count = self._count_column()
        if self._count is not None:  # the ignored columns, too, tell the rows of a tally apart
            self.roles = self._fixed | self.roles
        if layout.format == "long":
            self._propose(Role.QUANTITY, Hint.QUANTITY, (Role.ATTRIBUTE,))
            if layout.columns[0] in sample.proposed(Hint.ITEM_NAME):
                self._propose(Role.ITEM_ID, Hint.ITEM_ID, (Role.ATTRIBUTE,))
        if layout.format in ("long", "lists"):
            for place in sorted(asked.describing - self.roles.keys()):
                if self._has_sessions or _may_be_constant(sample, layout.ids, place):
                    self.roles[place] = Role.ATTRIBUTE
        proposed = context_columns(sample, layout, self._spare()) if asked.wants_contexts else []
        self.contexts = [place for place in proposed if _may_be_constant(sample, layout.ids, place)]
        self.roles |= {place: Role.LEFT_OUT for place in self.contexts if place not in self.roles}

    def _count_column(self) -> int | None:
        """The column of a table that may, by its name, hold weights."""
        unfit = Role.WEIGHT if self._layout.format == "long" else Role.QUANTITY
        for place in (place for place, role in self._fixed.items() if role is unfit):
            other = Role.QUANTITY if unfit is Role.WEIGHT else Role.WEIGHT
            fix = setting(column=f"{self._sample.titles[place]}={other}")
            raise UsageError(f"a quantity is of an order's line, and a weight of a whole row or basket; give {fix}")
        if self._layout.format != "table" or Role.WEIGHT in self.roles.values():
            return None
        named = self._sample.proposed(Hint.WEIGHT)
        return next((place for place in named if place in self._layout.columns and place not in self._fixed), None)

    def _weighted(self, rows: Rows, notes: list[Note]) -> Rows:
        """A table's rows with their weights, if it has any."""
        if self._count is not None and are_counts(rows, self._count, notes):
            self.roles[self._count] = Role.WEIGHT
        for place in (place for place, role in self.roles.items() if role is Role.WEIGHT):
            rows = replace(rows, weights=weights(rows, place))
            return rows if self._follows else without_unseen(rows)  # new rows all get their flags
        return rows

    def _describes(self, title: str) -> bool:
        return self._sample.titles.index(title) in self._asked.describing

    def _spare(self) -> list[int]:
        """The columns that have no use yet, other than to choose rows."""
        filtered = {place for place in self._asked.tested - self._asked.aside if self.roles[place] is Role.ATTRIBUTE}
        taken = {*self.roles, *self._fixed} - filtered
        return [place for place in range(len(self._sample.names)) if place not in taken]

    def _propose(self, role: Role, hint: Hint, instead_of: Collection[Role]) -> None:
        """The likeliest column that is free for it, unless the options name one."""
        taken = {*self._fixed, *(self._asked.aside if role is Role.CUSTOMER else ())}
        for place in self._sample.proposed(hint) if role not in self.roles.values() else ():
            is_free = place not in taken and self.roles.get(place, Role.ATTRIBUTE) in instead_of
            if is_free and self._sample.columns[place].filled:
                self.roles[place] = role
                return

    def settle(self, rows: Rows, notes: list[Note]) -> Rows:
        """The rows with their schema, with nulls for missing values, and with each order's values on all its rows."""
        for place, column in rows.columns.items():
            role = self.roles[place]
            rows.columns[place], kept = without_missing(column, role is Role.ITEM, self._types.get(place) is Type.LABEL)
            if "NA" in kept and role is Role.ATTRIBUTE:
                notes.append(f"took 'NA' in {rows.title(place)} for a value, since the others are codes like it")
        if self._layout.format == "long":
            rows = self._with_owners(rows)
        if self._layout.format == "table":
            rows = self._weighted(rows, notes)
        types = [self._type(rows, place) for place in range(len(self._sample.names))]
        roles = [self.roles.get(place, Role.LEFT_OUT) for place in range(len(types))]
        for place in rows.columns.keys() - self._fixed:
            roles[place] = self._role(rows, place, types[place], roles)
        if self._layout.format == "table":
            unused = [p for p in rows.columns if roles[p] in (Role.ID, Role.LEFT_OUT) and self._sample.keys[p]]
            unused = [p for p in unused if p not in self._fixed and not (self._has_named_ids and p in self._layout.ids)]
            if unused:
                titles = [self._sample.titles[place] for place in sorted(unused)]
                notes.append(f"left out the columns of ids or free text: {quote_all(titles)}")
        return replace(rows, schema=tuple(map(Field, self._sample.titles, types, roles)), fixed=self._fixed)

    def _type(self, rows: Rows, place: int) -> Type:
        role = self.roles.get(place, Role.LEFT_OUT)
        if place in self._types or (role is Role.ITEM and self._layout.format != "long"):
            return self._types.get(place, Type.LABELS if self._layout.format == "lists" else Type.LABEL)
        is_beside_items = self._layout.format != "table" and place in self._asked.describing - self._asked.tested
        if role is Role.ATTRIBUTE and is_beside_items and self._sample.columns[place].are_dates:
            return Type.DATE  # without a look at each of its many values
        if role not in _TYPED_BY_SAMPLE or (role is Role.CUSTOMER and self._layout.format == "table"):
            return type_of_column(rows.columns[place], rows.count(~rows.columns[place].is_blank()))
        cells = self._sample.columns[place]
        found = type_of(cells.filled[:10] if cells.are_lists else sorted(cells.texts)[:20], len(cells.filled))
        if role is Role.TIME:
            return Type.DATE if cells.numbers is None else Type.NUMBER
        return found if role is Role.LEFT_OUT or found is Type.DATE else Type.LABEL

    def _role(self, rows: Rows, place: int, kind: Type, roles: list[Role]) -> Role:
        role, is_table = roles[place], self._layout.format == "table"
        if role is Role.CUSTOMER:
            if are_customers(self._sample, place, customer_counts(rows, place), self._has_sessions):
                return role
            role = Role.ID if place in self._layout.ids else Role.ATTRIBUTE
            if not is_table and place not in (*self._layout.ids, *self._asked.tested, *self._asked.describing):
                return Role.LEFT_OUT
        if place in self._asked.aside and role is Role.ATTRIBUTE and self._is_of_each_line(rows, place, roles):
            role = Role.AMOUNT  # as a target, it stands for the basket's total
        if role is Role.AMOUNT and Role.QUANTITY in roles:
            return Role.UNIT_PRICE if self._is_unit_price(rows, place, roles) else role
        is_condition = place in (self._layout.columns if is_table else self._asked.describing - self._asked.tested)
        if role is Role.ATTRIBUTE and is_condition:
            if kind is Type.TEXT:
                return Role.LEFT_OUT
            if kind is Type.NUMBER and is_table and self._are_ids(rows, place):
                return Role.ID
        return role

    def _with_owners(self, rows: Rows) -> Rows:
        ids, columns = self._layout.ids, rows.columns
        if is_by_session(self._sample, self._layout):
            columns[ids[0]] = _filled_in(columns[ids[0]], columns[ids[1]].known_codes())  # the user, until sign-in
        owners = columns[ids[0]].codes
        for place in ids[1:]:
            pairs = owners * np.int64(len(columns[place].values)) + columns[place].codes
            owners = np.unique(pairs, return_inverse=True)[1]
        for place, role in self.roles.items():
            if role is Role.ATTRIBUTE and (place in self._asked.aside or _is_once_each(columns[place], owners)):
                columns[place] = _filled_in(columns[place], owners)
        return replace(rows, owners=owners)

    def _is_of_each_line(self, rows: Rows, place: int, roles: list[Role]) -> bool:
        is_free = not {Role.AMOUNT, Role.UNIT_PRICE, Role.TIME} & {*roles}
        if rows.owners is None or not is_free or place not in self._sample.proposed(Hint.AMOUNT, Hint.UNIT_PRICE):
            return False
        return bool(one_each(rows.owners, rows.columns[place].known_codes(), int(rows.owners.max()) + 1)[1].any())

    def _are_ids(self, rows: Rows, place: int) -> bool:
        """Whole numbers that never repeat, though they lie so close that measurements would, or are named as ids."""
        found = numbers(rows, place, strict=False)
        if len(found) <= FEW_VALUES or not np.isfinite(found).all() or (found % 1).any():
            return False
        gaps = np.diff(np.sort(found))
        if not (gaps > 0).all() or rows.count() > len(rows):
            return False
        is_dense = np.unique(gaps, return_counts=True)[1].max() >= min(len(gaps), 30)
        return bool(is_dense) or words(self._sample.titles[place]).endswith(("id", " no", "number", "key"))

    def _is_unit_price(self, rows: Rows, place: int, roles: list[Role]) -> bool:
        """Whether an item's value stays when its quantity grows. If the rows do not show that, the name tells."""
        items = rows.columns[roles.index(Role.ITEM_ID if Role.ITEM_ID in roles else Role.ITEM)].codes
        values, quantities = (numbers(rows, column, strict=False) for column in (place, roles.index(Role.QUANTITY)))
        sold = (values > 0) & (quantities > 0) & np.isfinite(values + quantities)
        value, quantity = (_less_mean(np.log(column[sold]), items[sold]) for column in (values, quantities))
        slopes = value[abs(quantity) > 0.1] / quantity[abs(quantity) > 0.1]
        stays, grows = (np.count_nonzero(abs(slopes - slope) < 0.25) for slope in (0, 1))
        fewer, more = sorted((stays, grows))
        if more > _CLEAR_LEAD * fewer and more / len(slopes) > _TELLING_LINES:
            return bool(stays > grows)
        return place in self._sample.proposed(Hint.UNIT_PRICE)


def _may_be_constant(sample: Sample, ids: tuple[int, ...], place: int) -> bool:
    """Whether the first rows show one value for each id, or dates. Other columns need not be read."""
    cells, values = sample.columns[place], dict[tuple[str, ...], str]()
    if cells.are_dates or not ids:
        return True
    keys = zip(*(map(str, sample.columns[column].all) for column in ids), strict=True)
    filled = ((key, str(cell).strip()) for key, cell in zip(keys, cells.all, strict=True) if not is_blank(cell))
    known = ((key, text) for key, text in filled if text.lower() not in MISSING)
    return not cells.are_lists and all(values.setdefault(key, text) == text for key, text in known)


def is_by_session(sample: Sample, layout: Layout) -> bool:
    """Whether a log's ids are a user and a session."""
    return len(layout.ids) == 2 and layout.time is not None and layout.ids[1] in sample.proposed(Hint.SESSION)


def customer_counts(rows: Rows, place: int) -> np.ndarray:
    """Four counts that add up over partitions: customers, those who return, transactions with several, and all."""
    codes, changes = rows.columns[place].known_codes(), np.zeros(0, bool)
    if rows.owners is not None:
        codes, changes = one_each(rows.owners, codes, int(rows.owners.max(initial=0)) + 1)
    values, counts = (
        np.count_nonzero(~rows.columns[place].blank_values()),
        np.bincount(codes + np.intp(1), rows.weights)[1:],
    )
    return np.array([values, np.count_nonzero(counts > 1), np.count_nonzero(changes), len(changes)])


def are_customers(sample: Sample, place: int, counts: np.ndarray, has_sessions: bool) -> bool:
    """Names of many, or ids, that stay within a transaction and come back in others."""
    (values, returning, changes, transactions), texts = counts, sample.columns[place].texts
    is_id = any(mark in text for text in texts for mark in "23456789@") or "id" in words(sample.titles[place]).split()
    if all(truth(text) is not None for text in texts) or (values <= FEW_VALUES and not is_id):
        return False
    return bool(changes / max(transactions, 1) <= _CHANGING and (has_sessions or returning))


def _less_mean(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return values - (np.bincount(groups, values) / np.bincount(groups).clip(min=1))[groups]


def _is_once_each(column: Column, owners: np.ndarray) -> bool:
    """Whether most transactions have it on one row, and none on more."""
    filled = np.bincount(owners[~column.is_blank()])
    return bool(filled.max(initial=0) == 1 and filled.sum() >= np.count_nonzero(np.bincount(owners)) / 2)


def _filled_in(column: Column, owners: np.ndarray) -> Column:
    """An empty cell takes the value of its owner's other rows, if they agree."""
    blank = column.is_blank()
    if not blank.any():
        return column
    values, has_others = one_each(owners, column.known_codes(), int(owners.max()) + 2)
    shared = np.where(has_others, -1, values)[owners]
    return Column(np.where(blank & (shared >= 0), shared, column.codes), column.values)
