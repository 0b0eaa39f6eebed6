"""The eight criteria of Lenca, Meyer, Vaillant and Lallich, and where each of their twenty measures stands.

The rows for lift and bayes-factor are the paper's. In the others, the first six criteria follow from the formulas,
as the tests show, and the last two are model-labelled: a language model judged them.
"""

from typing import NamedTuple


class Criterion(NamedTuple):
    question: str
    sides: dict[str, str]  # each side in plain words, from one end of the scale to the other


CRITERIA = {
    "symmetry": Criterion(
        "Do A => B and B => A score differently?",
        {"asymmetric": "tells A => B from B => A", "symmetric": "scores A => B and B => A alike"},
    ),
    "popularity": Criterion(
        "Does the score fall as B becomes more common?",
        {"decreasing": "discounts a B that is common anyway", "indifferent": "ignores how common B is"},
    ),
    "independence": Criterion(
        "Is the score a constant when A and B are independent?",
        {"constant": "has a fixed value at independence", "variable": "has no fixed value at independence"},
    ),
    "certainty": Criterion(
        "Is the score a constant, or infinite, when there is no counter-example?",
        {"constant": "scores all exceptionless rules alike", "variable": "scores exceptionless rules differently"},
    ),
    "shape": Criterion(
        "How does the score fall with the first counter-examples?",
        {
            "concave": "forgives the first few counter-examples",
            "linear": "falls steadily with counter-examples",
            "convex": "falls sharply at the first counter-examples",
        },
    ),
    "size": Criterion(
        "Does the score grow with the number of transactions?",
        {"statistical": "grows with the amount of data", "descriptive": "does not depend on the amount of data"},
    ),
    "threshold": Criterion(
        "Is a significance threshold easy to set?",
        {"easy": "has a threshold that is easy to set", "hard": "has a threshold that is hard to set"},
    ),
    "clarity": Criterion(
        "How easy is it to explain?",
        {"clear": "is easy to explain", "fair": "takes some explaining", "obscure": "is hard to explain"},
    ),
}

_TABLE = """
support                symmetric   indifferent  variable  variable  linear   descriptive  easy  clear
confidence             asymmetric  indifferent  variable  constant  linear   descriptive  easy  clear
lift                   symmetric   decreasing   constant  variable  linear   descriptive  easy  clear
centered-confidence    asymmetric  decreasing   constant  variable  linear   descriptive  easy  clear
piatetsky-shapiro      symmetric   decreasing   constant  variable  linear   statistical  easy  fair
zhang                  asymmetric  decreasing   constant  constant  concave  descriptive  hard  obscure
loevinger              asymmetric  decreasing   constant  constant  linear   descriptive  easy  fair
correlation            symmetric   decreasing   constant  variable  linear   descriptive  easy  fair
kappa                  symmetric   decreasing   constant  variable  linear   descriptive  easy  obscure
implication-index      asymmetric  decreasing   constant  variable  linear   statistical  easy  obscure
least-contradiction    asymmetric  decreasing   variable  variable  linear   descriptive  easy  fair
sebag-schoenauer       asymmetric  indifferent  variable  constant  convex   descriptive  easy  fair
ecr                    asymmetric  indifferent  variable  constant  concave  descriptive  easy  fair
information-gain       symmetric   decreasing   constant  variable  concave  descriptive  easy  obscure
laplace                asymmetric  indifferent  variable  variable  linear   descriptive  easy  obscure
bayes-factor           asymmetric  decreasing   constant  constant  convex   descriptive  easy  clear
conviction             asymmetric  decreasing   constant  constant  convex   descriptive  easy  fair
implication-intensity  asymmetric  decreasing   constant  variable  concave  statistical  easy  obscure
pdi                    asymmetric  decreasing   constant  variable  linear   statistical  easy  obscure
teii                   asymmetric  decreasing   constant  variable  concave  statistical  hard  obscure
"""
PROFILES = {
    name: dict(zip(CRITERIA, sides, strict=True)) for name, *sides in map(str.split, _TABLE.strip().splitlines())
}

REMARKS = {
    "support": "Also for itemsets and sequential patterns.",
    "lift": "Also for itemsets: their support over the product of their items' supports.",
    "leverage": "It picks the same rules as piatetsky-shapiro, which the advice ranks.",
    "least-contradiction": "It discounts a common B only above a confidence of 0.5.",
    "laplace": "It is descriptive up to its smoothing terms.",
    "pdi": "Its criteria hold with the mean and sd fixed; its shape is †.",
    "all-confidence": "For itemsets only.",
}


def profile(measure: str) -> dict[str, str] | None:
    if measure == "leverage":
        return PROFILES["piatetsky-shapiro"] | {"size": "descriptive"}
    return PROFILES.get(measure)
