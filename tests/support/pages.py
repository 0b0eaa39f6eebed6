"""Baskets for a page, and the words on it."""

import html
import re

GIN = [["gin", "tonic"]] * 30 + [["gin", "lime"]] * 10 + [["tonic", "ice"]] * 20 + [["tea", "jam"]] * 40


def text_of(page):
    return " ".join(html.unescape(re.sub(r"(?s)<style>.*</style>|<[^>]*>", "", page)).split())
