import random
from collections import Counter

import pytest

import oracle
import redtopk
from helpers import refused
from redtopk.reading.files import source

NAMED = [["whole milk", "salt, coarse", "Bob's", '7" pie'], ["whole milk", "salt, coarse"], ["牛乳", "whole milk"]]
NUMBERED = [[1, 2, 3], [1, 3, 4], [2, 3]]


def picks(path, baskets=oracle.BASKETS, **keywords):
    return redtopk.select(path, baskets, **keywords).render().splitlines()


@pytest.mark.parametrize(
    "text",
    [
        "c,b 6\ne,d 3\n",
        "\ufeffc,b 6e0 \r\n\r\n# note\r\n 9\r\nd,e,d\t3",
        "c b (6)\n (10)\ne d (3)\n",
        "c\tb\t6\ne\td\t3\n",
        "c, b 6\ne, d 3\n",
        "c;b;6\ne;d;3\n;;\n",
        "c b,6\ne d,3\n",
        "{b,c} 6\n#   a comment\n{d,e} 3\n",
        "b c #SUP: 6\nd e #SUP: 3",
        '"items" "support" "count"\n"1" "{b,c}" 6 1\n"2" "{d,e}" 3 2\n',
        'items,support,count,\n1,"{b,c}",6,1\n2,"{d,e}",3,2\n',
        '"";"items";"support"\n"1";"{b,c}";6,0\n"2";"{d,e}";3\n',
        "    items  support count\n[1] {b, c} 6 1\n[2] {d, e} 3 2\n",
        "Top itemsets\n\n,SUPPORT,Itemsets\n0,6,\"frozenset({'b', 'c'})\"\n1,3,\"frozenset({np.str_('d'), 'e'})\"\n",
        "itemset,weight\n\"['b', 'c']\",6\n\"('d', 'e')\",3\n",
        'items,freq\n"b, c",6\n"d, e",3\n',
        '{"items":["b","c"],"freq":6}\n\n{"freq":3,"items":["d","e"]}\n',
        '[{"items":["b","c"],"freq":6},\n{"items":["d","e"],"freq":3}]',
    ],
)
def test_itemsets(write, text):
    assert picks(write(text)) == ["{b,c} 6", "{d,e} 3"]


@pytest.mark.parametrize(
    "text",
    [
        "b <- a c (40, 100)\nb <-  (100, 70)\nd <- e (30, 100)\n",
        "a c ==> b #SUP: 4 #CONF: 1.0\ne ==> d #SUP: 3 #CONF: 1.0\n",
        '"rules","support","lift"\n"{a,c} => {b}",0.4,1.4\n"{} => {b}",0.7,1\n"{e} => {d}",0.3,1.4\n',
        '"","LHS","RHS","support","lift"\n"1","{a,c}","{b}",0.4,1.4\n"2","{e}","{d}",0.3,1.4\n',
        '{"antecedent":["a","c"],"consequent":["b"]}\n{"antecedent":["e"],"consequent":["d"]}\n',
        "{a,c} => {b}\n{e} => {d}\n",
    ],
)
def test_rules_with_several_numbers_or_none_are_scored_here(write, text):
    assert redtopk.select(write(text), oracle.BASKETS).measure == "surprise"
    assert picks(write(text), measure="leverage") == ["{a,c} => {b} 0.12", "{e} => {d} 0.09"]


@pytest.mark.parametrize(
    ("text", "keywords", "expected"),
    [
        ("b <- a (1234567)\n", {}, "{a} => {b} 1234567"),
        ("b <- a (60, 83.3333)\n", {"score_column": 2}, "{a} => {b} 83.3333"),
        ("a ==> b c #SUP: 4 #CONF: 0.66\n", {"score_column": "confidence"}, "{a} => {b,c} 0.66"),
        ('items,support,profit\n"{a,b}",0.5,-7.25\n', {"score_column": "Profit"}, "{a,b} -7.25"),
        ('items,lift,profit\n"{a,b}",9,7\n', {}, "{a,b} 0.5"),
        ("a b (50)\n", {"measure": "support"}, "{a,b} 0.5"),
        ("a b (5, 50)\n", {}, "{a,b} 0.5"),
        ("a b\n", {}, "{a,b} 0.5"),
        ("a,b 3.33111e-04\n", {}, "{a,b} 0.000333111"),
        ("a+b::0.25\n", {"score_separator": "::", "item_separator": "+"}, "{a,b} 0.25"),
        ("a|b\t2\n", {"score_separator": "\\t", "item_separator": "|"}, "{a,b} 2"),
    ],
)
def test_where_the_score_comes_from(write, text, keywords, expected):
    assert picks(write(text), **keywords) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "whole milk salt, coarse Bob's 7\" pie (1)\n",
        "whole milk,salt, coarse,Bob's,7\" pie 1\n",
        '"items" "support"\n"1" "{7\\" pie,Bob\'s,salt, coarse,whole milk}" 1\n',
        'support,itemsets\n1,"frozenset({\'whole\\xa0milk\', \'salt, coarse\', ""Bob\'s"", \'7"" pie\'})"\n',
    ],
)
def test_unquoted_names_are_split_by_the_vocabulary(write, text):
    assert picks(write(text), NAMED) == ["{7\" pie,Bob's,salt, coarse,whole milk} 1"]


def test_numbered_items(write):
    assert picks(write("1 3 4\n"), NUMBERED, patterns_format="bare") == ["{1,3,4} 0.333333"]
    assert picks(write("1 3 4\n"), NUMBERED, patterns_format="fpgrowth") == ["{1,3} 4"]
    assert picks(write("1,3 4\n"), NUMBERED) == ["{1,3} 4"]
    assert picks(write('support,itemsets\n0.667,"frozenset({1, 3})"\n'), NUMBERED) == ["{1,3} 0.667"]


def test_accents_may_be_encoded_differently(write):
    assert picks(write("cre\u0300me,a 1\n"), [["crème", "a"]]) == ["{a,crème} 1"]


@pytest.mark.parametrize(
    ("text", "baskets", "message"),
    [
        ("1 3 4\n", NUMBERED, "line 1: '1 3 4' could be items alone, .*--patterns-format bare"),
        ("1 3 0,5\n", NUMBERED, "decimal comma"),
        ("1,2 0.5\n1,3\n", NUMBERED, "line 2: expected a line like 'a,b 0.5', not '1,3'"),
        ("1 2 (50)\n1 3\n", NUMBERED, "line 2: expected a line like"),
        ("1,2 0.5\n1,3 0.5\n1,3 x\n", NUMBERED, "line 3: 'x' is not a number"),
        ("1,2 1e305\n", NUMBERED, "line 1: the score is beyond the limit"),
        ('support,itemsets\n0.3,"frozenset({0, 1})"\n', NUMBERED, "use_colnames=True.*--patterns-format mlxtend"),
        ('support,itemsets\n1.0,"frozenset({1, 2})"\n', NUMBERED, "column numbers"),
        ("support,itemsets\n1,frozenset({__import__('os')})\n", NUMBERED, "line 2: expected a set of items"),
        ("1 ==> 3 #SUP: 4 #CONF: 1\n1,2 ==> 3 #SUP: 4 #CONF: 1\n", NUMBERED, "line 2: this is a sequential rule"),
        ('"rule","support"\n"<{1}> => <{2}>",0.5\n', NUMBERED, "sequential rule"),
        ("{1,2} 1\n{1} => {2} 1\n", NUMBERED, "line 2: rules and itemsets cannot be in one file"),
        ("{1,2} => {2} 1\n", NUMBERED, "same item on both sides"),
        ("a b (1)\n", [["a", "b", "a b"]], r"'a b' splits into items in two ways: 'a' \+ 'b', or 'a b'"),
        ("whole mlik salt, coarse (1)\n", NAMED, "item 'whole mlik': did you mean 'whole milk'"),
        ("Whole Milk,牛乳 1\n", NAMED, "another letter case; --ignore-case"),
        ("a,b 1\n", [["a,b,c"], ["b,c"]], "the transactions have 'a,b,c' as one item"),
        ("{1;2} 1\n", NUMBERED, "is the separator wrong"),
        ('{"items":[1]}\n{"items":[1,}\n', NUMBERED, "line 2: not valid JSON"),
        ('"items","support"\n', NUMBERED, "no patterns"),
    ],
)
def test_messages(write, text, baskets, message):
    with refused(message):
        picks(write(text), baskets)


def test_quick_and_careful_blocks_agree(write, monkeypatch):
    rng = random.Random(0)
    scored = [(items, rng.randint(1, 9) / 10) for items in oracle.all_itemsets(oracle.BASKETS)] * 5
    lines = [f"{','.join(items)} {score}" + rng.choice(["\n"] * 9 + [" \n\n"]) for items, score in scored]
    monkeypatch.setattr(source, "BLOCK", 30)
    assert picks(write("".join(lines))) == picks(scored)
    with pytest.raises(redtopk.InputError, match=f"line {''.join(lines).count(chr(10)) + 1}: "):
        picks(write("".join(lines) + "a,zz 1\n"))


SEEDS = [
    ("c,b 0.6\nd,c 0.4\na,b 1e-1\n", "a b c\nb c d\na b\n"),
    ("b <- a (40, 100)\nc <- a b (1, 2)\n", "order_id,item,n\n1,a,1\n1,b,1\n1,c,2\n2,a,1\n"),
    ('"items" "support"\n"1" "{a,x y}" 0.5\n', '"a","x y"\n"a"\n"b",a\n'),
    (",support,itemsets\n0,0.5,\"frozenset({'a', 'b'})\"\n", ",a,b,c\n0,True,True,False\n1,False,True,True\n"),
    ("1 -1 2 -1 #SUP: 1\n2 -1 #SUP: 2\n", "@ITEM=1=a\n1 -1 2 -1 -2\n2 -1 -2\n"),
    ('{"sequence":[["a"],["b"]],"freq":1}\n', "1 1 1 a\n1 2 2 b c\n2 1 1 a\n"),
    ('{"picks":[{"lhs":["a"],"rhs":["b"],"significance":1}]}', '{"id":1,"items":["a","b"]}\n{"id":2,"items":["a"]}\n'),
    ("  lhs rhs support lift\n[1] {a} => {b} 0.5 1\n", "item1;item2\na;b\na;\n"),
]
SPLINTERS = [
    *"\n\r\t ,;\"'\\{}[]()<>#@=|:.-01a\0é²",
    "nan",
    "inf",
    "-1",
    "-2",
    "=>",
    "<-",
    "1e999",
    "null",
    "\\x",
    "items",
]
OPTIONS = [{}] * 6 + [
    {"weighted": True},
    {"count_empty": True, "ignore_case": True},
    {"skip_unseen": True, "explain": True},
    {"id_column": 1},
    {"id_column": 1, "item_column": 2, "time_column": 3},
    {"score_column": 2},
    *({"transactions_format": name} for name in ("baskets", "long", "onehot", "spmf", "cspade")),
    *({"patterns_format": name} for name in ("fpgrowth", "bare", "arules", "spmf", "redtopk")),
]


def mutate(rng, text):
    for _ in range(rng.choice([0, 1, 1, 2, 5])):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice([*SPLINTERS, "", "", text[at // 2 : at]]) + text[at + rng.choice([0, 1, 6]) :]
    return text


@pytest.mark.parametrize("seed", range(8))
def test_fuzz_gives_results_or_our_own_errors(write, seed):
    rng, outcomes = random.Random(seed), Counter()
    for _ in range(250):
        patterns, transactions = (mutate(rng, text) for text in rng.choice(SEEDS))
        options = rng.choice(OPTIONS)
        try:
            selection = redtopk.select(write(patterns, "p.txt"), write(transactions, "t.txt"), **options)
            outcomes["result"] += all(selection.render(name, tids=True) for name in ("text", "table", "csv", "json"))
        except redtopk.RedtopkError:
            outcomes["error"] += 1
        except Exception as error:
            raise AssertionError((patterns, transactions, options)) from error
    assert min(outcomes["result"], outcomes["error"]) > 10
