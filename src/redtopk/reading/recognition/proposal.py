"""The roles that the options and the columns' names propose, and so the columns to read."""

from collections.abc import Collection

from ...data.errors import UsageError
from ...data.schema import Layout, Role
from ...data.wording import setting
from ..columns.names import Hint
from ..columns.sample import Sample
from ..parameters import TransactionOptions
from .contexts import context_columns
from .prices import may_be_quantities
from .reused_ids import telling_dates
from .roles import Roles, without_line_ids


class Proposal:
    """Spark's driver makes one for all the partitions."""

    def __init__(self, sample: Sample, layout: Layout, options: TransactionOptions, asked: Roles) -> None:
        self.layout = layout
        self.options = options
        self.asked = asked
        self.fixed = dict(asked.said_roles)
        self.roles = self._given_roles(sample)
        self._propose(sample, Role.CUSTOMER, Hint.CUSTOMER, (Role.ATTRIBUTE, Role.ID))
        if layout.format == "lists":
            self._propose(sample, Role.WEIGHT, Hint.WEIGHT, (Role.ATTRIBUTE,))
        self.count = self._count_column(sample)
        if self.count is not None:  # the ignored columns, too, tell the rows of a tally apart
            self.roles = self.fixed | self.roles
        if layout.format == "long" or asked.is_total:
            self._propose(sample, Role.QUANTITY, Hint.QUANTITY, (Role.ATTRIBUTE,))
        if layout.format == "long" and layout.columns[0] in sample.proposed(Hint.ITEM_NAME):
            self._propose(sample, Role.ITEM_ID, Hint.ITEM_ID, (Role.ATTRIBUTE,))
        if layout.format in ("long", "lists"):
            for col in sorted(asked.describing - self.roles.keys()):
                if options.session_gap is not None or asked.is_total or _may_be_constant(sample, layout.ids, col):
                    self.roles[col] = Role.ATTRIBUTE
        contexts = context_columns(sample, layout, self._spare(sample)) if asked.wants_contexts else []
        self.contexts = [col for col in contexts if _may_be_constant(sample, layout.ids, col)]
        self.quantities = self._unnamed_quantities(sample)
        for col in (*self.contexts, *self.quantities, *telling_dates(sample, layout)):
            self.roles.setdefault(col, Role.LEFT_OUT)

    def _given_roles(self, sample: Sample) -> dict[int, Role]:
        layout, options = self.layout, self.options
        roles = dict.fromkeys(self.asked.tested, Role.ATTRIBUTE)
        roles |= dict.fromkeys(layout.columns, Role.ATTRIBUTE if layout.format == "table" else Role.ITEM)
        roles |= dict.fromkeys(layout.ids, Role.ID)
        for col, role in ((layout.time, Role.TIME), (layout.end, Role.TIME), (layout.lifecycle, Role.ITEM)):
            if col is not None:
                roles[col] = role
        for name in filter(options.given, ("across", "label_column")):
            roles.setdefault(sample.column(getattr(options, name), name), Role.ATTRIBUTE)
        if options.value_column is not None:
            roles[sample.column(options.value_column, "value_column")] = Role.AMOUNT
        return roles | {col: role for col, role in self.fixed.items() if role is not Role.LEFT_OUT}

    def _count_column(self, sample: Sample) -> int | None:
        """The column of a table that may, by its name, hold weights."""
        unfit = Role.WEIGHT if self.layout.format == "long" else Role.QUANTITY
        if self.asked.is_total:  # a row has its sum, whatever it is a sum of
            return None
        if misfits := [col for col, role in self.fixed.items() if role is unfit]:
            other = Role.QUANTITY if unfit is Role.WEIGHT else Role.WEIGHT
            fix = setting(column=f"{sample.titles[misfits[0]]}={other}")
            raise UsageError(f"a quantity is of an order's line, and a weight of a whole row or basket; give {fix}")
        if self.layout.format != "table" or Role.WEIGHT in self.roles.values():
            return None
        named = sample.proposed(Hint.WEIGHT)
        return next((col for col in named if col in self.layout.columns and col not in self.fixed), None)

    def _unnamed_quantities(self, sample: Sample) -> list[int]:
        """The columns that could make a unit price of the value."""
        values = [col for col, role in self.roles.items() if role is Role.AMOUNT]
        if not values or Role.QUANTITY in self.roles.values() or self.options.gives(Role.AMOUNT):
            return []
        return [col for col in self._spare(sample) if may_be_quantities(sample, self.layout.ids, col, values[0])]

    def _spare(self, sample: Sample) -> list[int]:
        """The columns that have no use yet, other than to choose rows."""
        filtered = {col for col in self.asked.tested - self.asked.reserved if self.roles[col] is Role.ATTRIBUTE}
        taken = {*self.roles, *self.fixed} - filtered
        return [col for col in range(len(sample.names)) if col not in taken]

    def _propose(self, sample: Sample, role: Role, hint: Hint, instead_of: Collection[Role]) -> None:
        """The likeliest column that is free for it, unless the options name one."""
        taken = {*self.fixed, *(self.asked.reserved if role is Role.CUSTOMER else ())}
        for col in without_line_ids(sample, sample.proposed(hint)) if role not in self.roles.values() else ():
            is_free = col not in taken and self.roles.get(col, Role.ATTRIBUTE) in instead_of
            if is_free and sample.columns[col].filled:
                self.roles[col] = role
                return


def _may_be_constant(sample: Sample, ids: tuple[int, ...], col: int) -> bool:
    """Whether the first rows show one value for each id, or dates. Other columns need not be read."""
    cells = sample.columns[col]
    return (
        cells.are_dates
        or not ids
        or (not cells.are_lists and cells.is_constant_within([sample.columns[c] for c in ids]))
    )
