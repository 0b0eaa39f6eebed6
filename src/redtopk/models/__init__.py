"""The models of the conditional method. Each owns chance for one kind of data, and says what a finding explains."""

from typing import Protocol

from ..data.errors import NoCandidatesError
from ..results.accounts import Account
from ..selection.conditional import Finding, Model


class Explainer(Model[Finding], Protocol):
    """A model that can also give an account of its findings."""

    def account(self, findings: list[Finding]) -> Account: ...

    def nothing_found(self) -> NoCandidatesError: ...
