"""A miner's supports are evidence of the transactions that it saw. Hold them against the recounted ones."""

import numpy as np

from ..candidates.counted import Candidates
from ..counting import Database
from ..data.patterns import PatternFile
from ..data.transactions import Provenance
from ..data.wording import option, plural, quote, setting

_SAMPLE = 12  # patterns from the start, from all over, and with the highest supports
_PRINTED, _ROUGHLY = 1e-5, 6e-3  # the rounding of six digits, and of three


def reconcile(read: PatternFile, database: Database, provenance: Provenance, notes: list[str]) -> Database:
    """The transactions as the miner counted them, which may be with the blank lines. A cut pipe is an error."""
    patterns = read.patterns
    numbers = patterns.scores if patterns.claims is None else patterns.claims
    if numbers is None or not (
        read.is_unterminated or (patterns.claims is not None and (provenance.blank or read.misfit))
    ):
        return database
    spread = np.linspace(0, len(patterns) - 1, _SAMPLE).astype(int)
    places = np.unique([*spread, *range(min(_SAMPLE, len(patterns))), np.nan_to_num(numbers).argmax()])
    sample = Candidates(patterns.take(places), database, read.origin)
    claims, counts, total = numbers[places], sample.counts, database.total

    if read.is_unterminated and len(places) > 1 and counts[-1]:
        scales = [
            scale
            for scale in _scales(total + provenance.blank)
            if _fit(claims[:-1], counts[:-1] * scale, _ROUGHLY).all()
        ]
        digits = np.log10(max(claims[-1], 1e-300) / (counts[-1] * scales[0])) if scales else 0
        if digits > 0.5 and abs(digits - round(digits)) < 0.05:  # the exponent is missing
            cause = f"the line has no end, and its support is {counts[-1] * scales[0]:.6g}, not {claims[-1]:.6g}"
            raise sample.error(len(places) - 1, f"{cause}. Was the miner stopped, or the file cut short?")
    if patterns.claims is None:
        return database
    if not _agree(claims, counts, total, _PRINTED) and _agree(claims, counts, total + provenance.blank, _PRINTED):
        blank = plural(provenance.blank, "blank line")
        notes.append(f"counted the {blank} of {provenance.name} as transactions, since the miner's supports do")
        return database.with_empty(provenance.blank)
    are_fractions = not (claims > 1).any()  # a count of 1 must not pass for a support of 1
    if read.misfit and not (
        _fit(claims, counts / total, _ROUGHLY).all() if are_fractions else _agree(claims, counts, total, _ROUGHLY)
    ):
        raise read.origin.error(None, read.misfit)
    return database


def contradiction(picked: Candidates, provenance: Provenance) -> list[str]:
    """A note, if the picks' supports are not those that the file gives."""
    claims, counts, total = picked.patterns.claims, picked.counts, picked.database.total
    if claims is None or _agree(claims, counts, total, _ROUGHLY):
        return []
    fits = max((_fit(claims, counts * scale, _ROUGHLY) for scale in _scales(total)), key=np.count_nonzero)
    odd = int(fits.argmin())
    cause = f"Are these the transactions that were mined, and do their lines end in weights ({option('weighted')})?"
    if provenance.returns:
        cause = f"Did the miner see the returns ({setting(count_returns=True)})?"
    return [
        f"the recounted supports contradict those in {picked.origin.name}: it gives {claims[odd]:.6g} for "
        f"{quote(picked.patterns.spell(odd))}, which is in {counts[odd]:,} of {plural(total, provenance.unit)}. {cause}"
    ]


def _scales(total: int) -> tuple[float, ...]:
    """A support is a fraction, a percentage or a count."""
    return 1 / total, 100 / total, 1


def _agree(claims: np.ndarray, counts: np.ndarray, total: int, precision: float) -> bool:
    return any(_fit(claims, counts * scale, precision).all() for scale in _scales(total))


def _fit(claims: np.ndarray, supports: np.ndarray, precision: float) -> np.ndarray:
    """Within the rounding of the claims, to so many decimals or to so many digits."""
    known = np.nan_to_num(claims, posinf=0, neginf=0).clip(-1e18, 1e18)
    decimals = next((d for d in range(12) if np.allclose(known.round(d), known, rtol=1e-12, atol=0)), 12)
    return np.isnan(claims) | (np.abs(claims - supports) <= 0.5001 * 10.0 ** -max(decimals, 1) + precision * supports)
