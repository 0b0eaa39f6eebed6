"""Give each column its type and its role, once. Options and names propose, and the values decide."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from ...data.errors import UsageError
from ...data.notes import Note
from ...data.schema import Field, Layout, Role, Schema, Type
from ...data.wording import quote_all, setting
from ..columns.cells import FEW_VALUES, MISSING, is_blank, truth
from ..columns.names import Hint, words
from ..columns.rows import Column, Rows, one_each
from ..columns.sample import RECURRING, Sample
from ..columns.values import numbers_of_values, type_of, type_of_column, without_missing, without_missing_as_before
from ..layouts.weights import are_counts, weights, without_unseen
from ..parameters import TransactionOptions
from .contexts import context_columns
from .guess import WORDS
from .prices import may_be_quantities, shown_by_quantity
from .reused_ids import telling_date, with_orders_apart
from .roles import Roles

_TYPED_BY_SAMPLE = (Role.ID, Role.ITEM, Role.ITEM_ID, Role.CUSTOMER, Role.TIME, Role.LEFT_OUT)  # nothing rests on it
_CHANGING = 0.1  # of the transactions, at most, have several customers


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
            if layout.format == "table"
            or (column.role is Role.ATTRIBUTE and self._describes(column.name))
            or (column.role is Role.QUANTITY and layout.format == "long")
            for word in (column.type, column.role)
        ]
        self._types = {col: word for col, word in said if isinstance(word, Type)}
        self._declared = {col for col, word in (declared or {}).items() if word is Type.LABEL is self._types[col]}
        self._fixed = {col: word for col, word in said if isinstance(word, Role)}
        self._fixed |= {sample.column(name, "ignore_column"): Role.LEFT_OUT for name in options.ignore_column}
        self._has_named_ids, self._follows = bool(options.id_column), bool(known)

        roles = dict.fromkeys(asked.tested, Role.ATTRIBUTE)
        roles |= dict.fromkeys(layout.columns, Role.ATTRIBUTE if layout.format == "table" else Role.ITEM)
        roles |= dict.fromkeys(layout.ids, Role.ID) | ({} if layout.time is None else {layout.time: Role.TIME})
        for col, role in ((layout.end, Role.TIME), (layout.lifecycle, Role.ITEM)):
            if col is not None:
                roles[col] = role
        for name in filter(options.given, ("across", "label_column")):
            roles.setdefault(sample.column(getattr(options, name), name), Role.ATTRIBUTE)
        if options.value_column is not None:
            roles[sample.column(options.value_column, "value_column")] = Role.AMOUNT
        self.roles = roles | {col: role for col, role in self._fixed.items() if role is not Role.LEFT_OUT}
        self._propose(Role.CUSTOMER, Hint.CUSTOMER, (Role.ATTRIBUTE, Role.ID))
        if layout.format == "lists":
            self._propose(Role.WEIGHT, Hint.WEIGHT, (Role.ATTRIBUTE,))
        self._is_layout_guessed = not (options.transactions_format or asked.wants_table or known)
        self._count = self._count_column()
        if self._count is not None:  # the ignored columns, too, tell the rows of a tally apart
            self.roles = self._fixed | self.roles
        if layout.format == "long":
            self._propose(Role.QUANTITY, Hint.QUANTITY, (Role.ATTRIBUTE,))
            if layout.columns[0] in sample.proposed(Hint.ITEM_NAME):
                self._propose(Role.ITEM_ID, Hint.ITEM_ID, (Role.ATTRIBUTE,))
        if layout.format in ("long", "lists"):
            for col in sorted(asked.describing - self.roles.keys()):
                if self._has_sessions or _may_be_constant(sample, layout.ids, col):
                    self.roles[col] = Role.ATTRIBUTE
        proposed = context_columns(sample, layout, self._spare()) if asked.wants_contexts else []
        self.contexts = [col for col in proposed if _may_be_constant(sample, layout.ids, col)]
        lacks_quantity = Role.AMOUNT in self.roles.values() and Role.QUANTITY not in self.roles.values()
        spare = self._spare() if lacks_quantity and not options.gives(Role.AMOUNT) else []
        self._quantities = [col for col in spare if may_be_quantities(sample, layout.ids, col)]
        self.roles |= {col: Role.LEFT_OUT for col in (*self.contexts, *self._quantities) if col not in self.roles}
        if (date := telling_date(sample, layout)) is not None:
            self.roles.setdefault(date, Role.LEFT_OUT)

    def _count_column(self) -> int | None:
        """The column of a table that may, by its name, hold weights."""
        unfit = Role.WEIGHT if self._layout.format == "long" else Role.QUANTITY
        for col in (col for col, role in self._fixed.items() if role is unfit):
            other = Role.QUANTITY if unfit is Role.WEIGHT else Role.WEIGHT
            fix = setting(column=f"{self._sample.titles[col]}={other}")
            raise UsageError(f"a quantity is of an order's line, and a weight of a whole row or basket; give {fix}")
        if self._layout.format != "table" or Role.WEIGHT in self.roles.values():
            return None
        named = self._sample.proposed(Hint.WEIGHT)
        return next((col for col in named if col in self._layout.columns and col not in self._fixed), None)

    def _weighted(self, rows: Rows, notes: list[Note]) -> Rows:
        """A table's rows with their weights, if it has any."""
        if self._count is not None and are_counts(rows, self._count, notes):
            self.roles[self._count] = Role.WEIGHT
        for col in (col for col, role in self.roles.items() if role is Role.WEIGHT):
            rows = replace(rows, weights=weights(rows, col))
            return rows if self._follows else without_unseen(rows)  # new rows all get their flags
        return rows

    def _check_ids(self, rows: Rows) -> None:
        """What labels a table's first rows is an attribute after all if it holds dates, or if it repeats later."""
        for col in () if self._has_named_ids else self._layout.ids:
            if self.roles[col] is not Role.ID or col in self._fixed or not self._sample.keys[col]:
                continue
            repeats = len(rows.columns[col].values) < RECURRING * rows.count(~rows.columns[col].is_blank())
            if repeats and self._is_layout_guessed:
                self._refuse_if_orders(rows, col)
            is_named_so = col in self._sample.proposed(Hint.KEY)
            if self._sample.columns[col].are_dates or (repeats and not is_named_so):
                self.roles[col] = Role.ATTRIBUTE

    def _refuse_if_orders(self, rows: Rows, ids: int) -> None:
        """Ids that repeat beside a column of names may be orders that were sorted by their items."""
        sample = self._sample
        named = [c for c in self._layout.columns if sample.columns[c].numbers is None]
        dates = [c for c in named if sample.columns[c].are_dates]
        if items := [c for c in named if c not in dates]:
            # In a file that is sorted by them, the first rows show the least of the items.
            item = max(items, key=lambda c: len(rows.columns[c].values) / len(sample.columns[c].texts))
            keys = [sample.name(c) for c in (ids, *dates[:1])]
            orders = setting(id_column=keys if dates else keys[0], item_column=sample.name(item))
            raise sample.origin.error(
                None,
                f"column {rows.title(ids)} repeats further down, and may hold order ids. It can be read as "
                f"{WORDS['long']} ({orders}), or as {WORDS['table']} ({setting(transactions_format='table')})",
            )

    def _describes(self, title: str) -> bool:
        return self._sample.titles.index(title) in self._asked.describing

    def _spare(self) -> list[int]:
        """The columns that have no use yet, other than to choose rows."""
        filtered = {col for col in self._asked.tested - self._asked.reserved if self.roles[col] is Role.ATTRIBUTE}
        taken = {*self.roles, *self._fixed} - filtered
        return [col for col in range(len(self._sample.names)) if col not in taken]

    def _propose(self, role: Role, hint: Hint, instead_of: Collection[Role]) -> None:
        """The likeliest column that is free for it, unless the options name one."""
        taken = {*self._fixed, *(self._asked.reserved if role is Role.CUSTOMER else ())}
        for col in self._sample.proposed(hint) if role not in self.roles.values() else ():
            is_free = col not in taken and self.roles.get(col, Role.ATTRIBUTE) in instead_of
            if is_free and self._sample.columns[col].filled:
                self.roles[col] = role
                return

    def settle(self, rows: Rows, notes: list[Note]) -> Rows:
        """The rows with their schema, with nulls for missing values, and with each order's values on all its rows."""
        for col, column in rows.columns.items():
            role = self.roles[col]
            notation = rows.notation(col)
            if rows.follows and role is Role.ATTRIBUTE:
                rows.columns[col] = without_missing_as_before(column, notation)
                continue
            if not rows.follows:
                notation.is_exact = col in self._declared
                notation.unit = "seconds" if column.holds_durations else None
            if col in self._declared:
                continue
            are_labels, are_ids = self._types.get(col) is Type.LABEL, col in self._layout.ids
            are_items = role is Role.ITEM
            rows.columns[col], kept = without_missing(column, are_items, are_labels, are_ids, notation.not_missing)
            notation.not_missing = kept
            if "NA" in kept and role is Role.ATTRIBUTE:
                notes.append(f"took 'NA' in {rows.title(col)} for a value, since the others are codes like it")
            if column.holds_durations and role is Role.ATTRIBUTE:
                notes.append(f"the durations in {rows.title(col)} are shown in seconds")
        if self._layout.format == "long":
            rows = with_orders_apart(self._with_owners(rows), self._layout, notes)
        if self._layout.format == "table":
            rows = self._weighted(rows, notes)
            self._check_ids(rows)
        types = [self._type(rows, col) for col in range(len(self._sample.names))]
        roles = [self.roles.get(col, Role.LEFT_OUT) for col in range(len(types))]
        for col in rows.columns.keys() - self._fixed:
            roles[col] = self._role(rows, col, types[col], roles)
        if self._layout.format == "table":
            unused = [p for p in rows.columns if roles[p] in (Role.ID, Role.LEFT_OUT) and self._sample.keys[p]]
            unused = [p for p in unused if p not in self._fixed and not (self._has_named_ids and p in self._layout.ids)]
            if unused:
                titles = [self._sample.titles[col] for col in sorted(unused)]
                notes.append(f"left out the columns of ids or free text: {quote_all(titles)}")
        for col in rows.columns:
            rows.notation(col).type = types[col]
        schema = tuple(map(Field, self._sample.titles, types, roles))
        return replace(rows, schema=schema, fixed=self._fixed, typed=self._types, declared=self._declared)

    def _type(self, rows: Rows, col: int) -> Type:
        role = self.roles.get(col, Role.LEFT_OUT)
        if col in self._types or (role is Role.ITEM and self._layout.format != "long"):
            return self._types.get(col, Type.LABELS if self._layout.format == "lists" else Type.LABEL)
        is_beside_items = self._layout.format != "table" and col in self._asked.describing - self._asked.tested
        if role is Role.ATTRIBUTE and is_beside_items and self._sample.columns[col].are_dates:
            return Type.DATE  # without a look at each of its many values
        if role not in _TYPED_BY_SAMPLE or (role is Role.CUSTOMER and self._layout.format == "table"):
            return type_of_column(rows, col)
        cells = self._sample.columns[col]
        found = type_of(cells.filled[:10] if cells.are_lists else sorted(cells.texts)[:20], len(cells.filled))
        if role is Role.TIME:
            return Type.DATE if cells.numbers is None else Type.NUMBER
        return found if role is Role.LEFT_OUT or found is Type.DATE else Type.LABEL

    def _role(self, rows: Rows, col: int, kind: Type, roles: list[Role]) -> Role:
        role, is_table = roles[col], self._layout.format == "table"
        if role is Role.CUSTOMER:
            if are_customers(self._sample, col, customer_counts(rows, col), self._has_sessions):
                return role
            role = Role.ID if col in self._layout.ids else Role.ATTRIBUTE
            if not is_table and col not in (*self._layout.ids, *self._asked.tested, *self._asked.describing):
                return Role.LEFT_OUT
        if col in self._asked.reserved and role is Role.ATTRIBUTE and self._is_of_each_line(rows, col, roles):
            role = Role.AMOUNT  # as a target, it stands for the basket's total
        if role is Role.AMOUNT:
            return self._kind_of_value(rows, col, roles)
        is_condition = col in (self._layout.columns if is_table else self._asked.describing - self._asked.tested)
        if role is Role.ATTRIBUTE and is_condition:
            if kind is Type.TEXT:
                return Role.LEFT_OUT
            if kind is Type.NUMBER and is_table and self._are_ids(rows, col):
                return Role.ID
        return role

    def _with_owners(self, rows: Rows) -> Rows:
        ids, columns = self._layout.ids, rows.columns
        if is_by_session(self._sample, self._layout):
            columns[ids[0]] = _filled_in(columns[ids[0]], columns[ids[1]].known_codes())  # the user, until sign-in
        owners = columns[ids[0]].codes
        for col in ids[1:]:
            pairs = owners * np.int64(len(columns[col].values)) + columns[col].codes
            owners = np.unique(pairs, return_inverse=True)[1]
        for col, role in self.roles.items():
            if role is Role.ATTRIBUTE and (col in self._asked.reserved or _is_once_each(columns[col], owners)):
                columns[col] = _filled_in(columns[col], owners)
        return replace(rows, owners=owners)

    def _is_of_each_line(self, rows: Rows, col: int, roles: list[Role]) -> bool:
        is_free = not {Role.AMOUNT, Role.UNIT_PRICE, Role.TIME} & {*roles}
        if rows.owners is None or not is_free or col not in self._sample.proposed(Hint.AMOUNT, Hint.UNIT_PRICE):
            return False
        return bool(one_each(rows.owners, rows.columns[col].known_codes(), int(rows.owners.max()) + 1)[1].any())

    def _are_ids(self, rows: Rows, col: int) -> bool:
        """Whole numbers that never repeat, though they lie so close that measurements would, or are named as ids."""
        if rows.columns[col].holds_durations:
            return False
        values = numbers_of_values(rows, col)
        if len(values) < len(rows):
            return False
        found = values.take(rows.columns[col].codes)
        if len(found) <= FEW_VALUES or not np.isfinite(found).all() or (found != found.round()).any():
            return False
        gaps = np.diff(np.sort(found))
        if not (gaps > 0).all() or rows.count() > len(rows):
            return False
        is_dense = np.unique(gaps, return_counts=True)[1].max() >= min(len(gaps), 30)
        return bool(is_dense) or words(self._sample.titles[col]).endswith(("id", " no", "number", "key"))

    def _kind_of_value(self, rows: Rows, col: int, roles: list[Role]) -> Role:
        """A unit price or an amount. If the rows do not show which, the name tells."""
        if Role.QUANTITY in roles:
            shown = shown_by_quantity(rows, col, roles.index(Role.QUANTITY), roles)
            return shown or (Role.UNIT_PRICE if col in self._sample.proposed(Hint.UNIT_PRICE) else Role.AMOUNT)
        for quantity in self._quantities:
            if shown_by_quantity(rows, col, quantity, roles) is Role.UNIT_PRICE:
                titles = self._sample.titles
                raise self._sample.origin.error(
                    None,
                    f"{rows.title(col)} looks like a unit price, and no column is named as a quantity. If "
                    f"{rows.title(quantity)} is one, give {setting(column=f'{titles[quantity]}=quantity')}; "
                    f"if not, {setting(column=f'{titles[col]}=amount')}",
                )
        return Role.AMOUNT


def _may_be_constant(sample: Sample, ids: tuple[int, ...], col: int) -> bool:
    """Whether the first rows show one value for each id, or dates. Other columns need not be read."""
    cells, values = sample.columns[col], dict[tuple[str, ...], str]()
    if cells.are_dates or not ids:
        return True
    keys = zip(*(map(str, sample.columns[column].all) for column in ids), strict=True)
    filled = ((key, str(cell).strip()) for key, cell in zip(keys, cells.all, strict=True) if not is_blank(cell))
    known = ((key, text) for key, text in filled if text.lower() not in MISSING)
    return not cells.are_lists and all(values.setdefault(key, text) == text for key, text in known)


def is_by_session(sample: Sample, layout: Layout) -> bool:
    """Whether a log's ids are a user and a session."""
    return len(layout.ids) == 2 and layout.time is not None and layout.ids[1] in sample.proposed(Hint.SESSION)


def customer_counts(rows: Rows, col: int) -> np.ndarray:
    """Four counts that add up over partitions: customers, those who return, transactions with several, and all."""
    codes, changes = rows.columns[col].known_codes(), np.zeros(0, bool)
    if rows.owners is not None:
        codes, changes = one_each(rows.owners, codes, int(rows.owners.max(initial=0)) + 1)
    values, counts = (
        np.count_nonzero(~rows.columns[col].blank_values()),
        np.bincount(codes + np.intp(1), rows.weights)[1:],
    )
    return np.array([values, np.count_nonzero(counts > 1), np.count_nonzero(changes), len(changes)])


def are_customers(sample: Sample, col: int, counts: np.ndarray, has_sessions: bool) -> bool:
    """Names of many, or ids, that stay within a transaction and come back in others."""
    (values, returning, changes, transactions), texts = counts, sample.columns[col].texts
    is_id = any(mark in text for text in texts for mark in "23456789@") or "id" in words(sample.titles[col]).split()
    if all(truth(text) is not None for text in texts) or (values <= FEW_VALUES and not is_id):
        return False
    return bool(changes / max(transactions, 1) <= _CHANGING and (has_sessions or returning))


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
