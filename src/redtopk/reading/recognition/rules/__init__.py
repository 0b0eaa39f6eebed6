"""The rules that propose a layout for a sample, in order. Every layout needs evidence, and none is the fallback."""

from .of_baskets import baskets, cspade, padded, weighted
from .of_lists import lists
from .of_orders import long, unnamed_long
from .of_tables import attributes, onehot

RULES = (cspade, lists, long, onehot, padded, unnamed_long, weighted, attributes, baskets)
