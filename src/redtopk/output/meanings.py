"""What the columns of the page's table mean. `{unit}` is a basket, a row, a sequence or a session."""

# What the meanings add where the findings are made of steps.
OF_STEPS = {"tested": " for its tested step", "reached": " that reached its first event"}

MEANINGS = {
    "significance": "The score that the findings were ranked by.",
    "gain": "What is left of its score, given the findings before it.",
    "count": "How many {unit}s have it.",
    "rows": "How many {unit}s meet its conditions.",
    "customers": "How many known customers those {unit}s belong to.",
    "anonymous": "How many of those {unit}s belong to nobody known.",
    "support": "The share of all {unit}s that have it.",
    "covered": "The share of all {unit}s that have it or a finding before it.",
    "expected": "The count that chance would give{tested}.",
    "p_chance": "A bound on the probability that chance alone gives a finding this strong.",
    "p_value": "The p-value of this rule alone.",
    "p_adjusted": "The lowest false discovery rate at which the rule passes.",
    "confidence": "Of the {unit}s with its left side, the share that have its right side too.",
    "lift": "Its confidence over the share of all {unit}s that have its right side.",
    "leverage": "Its support, less what it would be if its sides were unrelated.",
    "value": "The sales of its items, in the {unit}s that have them together.",
    "excess_value": "The part of those sales that is beyond chance.",
    "rate": "The share of its {unit}s that have the outcome.",
    "mean": "The mean of the outcome in its {unit}s.",
    "expected_rate": "The rate that the findings before it, and whatever was adjusted for, would give.",
    "expected_mean": "The mean that the findings before it, and whatever was adjusted for, would give.",
    "direction": "Whether it is higher or lower than expected.",
    "overall_rate": "The share of all {unit}s that have the outcome.",
    "overall_mean": "The mean of the outcome in all {unit}s.",
    "risk_ratio": "Its rate over that of the other {unit}s, with a 95% interval. It is ∞ if their rate is 0.",
    "explained": "How much of the outcome's variation it and the findings before it explain.",
    "cases_covered": "Of the {unit}s with the outcome, the share that are in a higher group so far.",
    "change": "The kind of change, as tagged above.",
    "share": "Its share of the {unit}s{reached}, before and after.",
    "contribution": "Its part of the whole difference between the sides.",
}
