"""Settle each column's type and role. The options and the names have proposed, and all the rows decide."""

from dataclasses import replace

from ...data.notes import Note, Routine
from ...data.schema import Field, Role, Type
from ...data.wording import quote_all, setting
from ..columns.names import Hint
from ..columns.rows import Rows
from ..columns.sample import RECURRING, Sample
from ..layouts.weights import weights, without_unseen
from .customers import are_customers, are_unnamed_customers, customer_counts
from .guess import WORDS
from .notations import with_number_notations, with_other_notations
from .prices import shown_by_quantity
from .proposal import Proposal
from .reused_ids import with_orders_apart
from .weights import are_counts

_TYPED_BY_SAMPLE = (Role.ID, Role.ITEM, Role.ITEM_ID, Role.CUSTOMER, Role.TIME, Role.LEFT_OUT)  # nothing rests on it
_NUMERIC = (Role.QUANTITY, Role.WEIGHT, Role.UNIT_PRICE, Role.AMOUNT)


def settled(rows: Rows, proposal: Proposal, notes: list[Note]) -> Rows:
    """The rows with their whole reading, and with their weights."""
    return _Settling(rows.sample, proposal).settle(rows, notes)


class _Settling:
    def __init__(self, sample: Sample, proposal: Proposal) -> None:
        self._sample = sample
        self._proposal = proposal
        self._layout = proposal.layout
        self._asked = proposal.asked
        self._fixed = proposal.fixed
        self._has_named_ids = bool(proposal.options.id_column)
        self.roles = dict(proposal.roles)

    def settle(self, rows: Rows, notes: list[Note]) -> Rows:
        if self._layout.format == "long":
            rows = with_orders_apart(rows, self._layout, notes)
        if self._layout.format == "table":
            rows = self._weighted(rows, notes)
            self._check_ids(rows)
        titles = self._sample.titles
        types = [self._type(rows, col) for col in range(len(titles))]
        roles = [self.roles.get(col, Role.LEFT_OUT) for col in range(len(titles))]
        rows = with_number_notations(
            rows, [col for col in rows.columns if self._is_parsed(col, types[col])], self._asked
        )
        for col in rows.columns.keys() - self._fixed:
            roles[col] = self._role(rows, col, types[col], roles)
        if self._layout.format == "table":
            if Role.CUSTOMER not in roles and (customer := self._unnamed_customer(rows, roles)) is not None:
                roles[customer] = Role.CUSTOMER
            unused = [col for col in rows.columns if roles[col] in (Role.ID, Role.LEFT_OUT) and self._sample.keys[col]]
            unused = [c for c in unused if c not in self._fixed and not (self._has_named_ids and c in self._layout.ids)]
            if unused:
                names = quote_all(titles[col] for col in sorted(unused))
                notes.append(Routine(f"left out the columns of ids or free text: {names}"))
        rows = replace(rows, reading=replace(rows.reading, schema=tuple(map(Field, titles, types, roles))))
        return with_other_notations(rows, self._proposal)

    def _unnamed_customer(self, rows: Rows, roles: list[Role]) -> int | None:
        free = [col for col in rows.columns if roles[col] is Role.ATTRIBUTE and col not in self._asked.reserved]
        unasked = (col for col in free if col not in self._fixed and col not in self._asked.tested)
        return next((col for col in unasked if are_unnamed_customers(rows, col, free)), None)

    def _is_parsed(self, col: int, kind: Type) -> bool:
        """Whether a column's cells will be taken for numbers. Whole times are taken as they are."""
        role = self.roles[col]
        if role is Role.TIME:
            return kind is Type.NUMBER and not self._sample.columns[col].are_whole
        return role in _NUMERIC or (kind is Type.NUMBER and role is not Role.LEFT_OUT)

    def _weighted(self, rows: Rows, notes: list[Note]) -> Rows:
        """A table's rows with their weights, if it has any."""
        given = [col for col, role in self.roles.items() if role is Role.WEIGHT]
        col = given[0] if given else self._proposal.count
        if col is None:
            return rows
        rows = with_number_notations(rows, [col], self._asked)
        if not given and not are_counts(rows, col, notes):
            return rows
        self.roles[col] = Role.WEIGHT
        return without_unseen(replace(rows, weights=weights(rows, col))).profiled()

    def _check_ids(self, rows: Rows) -> None:
        """What labels a table's first rows is an attribute after all if it holds dates, or if it repeats later."""
        for col in () if self._has_named_ids else self._layout.ids:
            if self.roles[col] is not Role.ID or col in self._fixed or not self._sample.keys[col]:
                continue
            repeats = len(rows.columns[col].values) < RECURRING * rows.count(~rows.columns[col].is_blank())
            if repeats and not (self._proposal.options.transactions_format or self._asked.wants_table):
                self._refuse_if_orders(rows, col)
            if self._sample.columns[col].are_dates or (repeats and not rows.profiles[col].is_named_as_id):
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

    def _type(self, rows: Rows, col: int) -> Type:
        role = self.roles.get(col, Role.LEFT_OUT)
        if col in self._asked.said_types or (role is Role.ITEM and self._layout.format != "long"):
            return self._asked.said_types.get(col, Type.LABELS if self._layout.format == "lists" else Type.LABEL)
        is_beside_items = self._layout.format != "table" and col in self._asked.describing - self._asked.tested
        if role is Role.ATTRIBUTE and is_beside_items and self._sample.columns[col].are_dates:
            return Type.DATE  # without a look at each of its many values
        if role not in _TYPED_BY_SAMPLE or (role is Role.CUSTOMER and self._layout.format == "table"):
            return rows.profiles[col].type
        cells = self._sample.columns[col]
        if role is Role.TIME:
            return Type.DATE if cells.numbers is None else Type.NUMBER
        return cells.type if role is Role.LEFT_OUT or cells.type is Type.DATE else Type.LABEL

    def _role(self, rows: Rows, col: int, kind: Type, roles: list[Role]) -> Role:
        role, is_table = roles[col], self._layout.format == "table"
        if role is Role.CUSTOMER:
            if are_customers(
                self._sample, col, customer_counts(rows, col), self._proposal.options.session_gap is not None
            ):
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
            if kind is Type.TEXT and not (self._asked.has_weights and rows.profiles[col].may_name_cells):
                return Role.LEFT_OUT
            if kind is Type.NUMBER and is_table and rows.profiles[col].numbers_the_rows:
                return Role.ID
        return role

    def _is_of_each_line(self, rows: Rows, col: int, roles: list[Role]) -> bool:
        is_free = not {Role.AMOUNT, Role.UNIT_PRICE, Role.TIME} & {*roles}
        if rows.owners is None or not is_free or col not in self._sample.proposed(Hint.AMOUNT, Hint.UNIT_PRICE):
            return False
        return bool(rows.by_transaction(rows.columns[col].known_codes())[1].any())

    def _kind_of_value(self, rows: Rows, col: int, roles: list[Role]) -> Role:
        """A unit price or an amount. If the rows do not show which, the name tells."""
        if Role.QUANTITY in roles:
            shown = shown_by_quantity(rows, col, roles.index(Role.QUANTITY), roles)
            return shown or (Role.UNIT_PRICE if col in self._sample.proposed(Hint.UNIT_PRICE) else Role.AMOUNT)
        for quantity in self._proposal.quantities:
            if shown_by_quantity(rows, col, quantity, roles) is Role.UNIT_PRICE:
                titles = self._sample.titles
                raise self._sample.origin.error(
                    None,
                    f"{rows.title(col)} looks like a unit price, and no column is named as a quantity. If "
                    f"{rows.title(quantity)} is one, give {setting(column=f'{titles[quantity]}=quantity')}; "
                    f"if not, {setting(column=f'{titles[col]}=amount')}",
                )
        return Role.AMOUNT
