"""Logs as they come: sessions, lifecycles, end times, XES's declarations, and access logs."""

import random
import re
import shlex
from datetime import datetime, timedelta
from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr

import pandas as pd
import pytest

import redtopk
from helpers import as_text, prepared, refused
from redtopk.preparing.logs import durations
from redtopk.reading.files import source

START = datetime(2024, 3, 1, 9)


def at(minutes):
    return str(START + timedelta(minutes=minutes))


def steps(*sequences):
    return sorted([(step,) for step in sequence] for sequence in sequences)


def csv(header, rows):
    return as_text([header.split(","), *rows])


def advice(message):
    """The last option that a message offers, with its value."""
    return shlex.split(re.findall(r"--[a-z-]+ (?:'[^']+'|[\w:]+)", message)[-1])


def xes(traces, top="", between="\n"):
    def tags(attributes):
        return "".join(f'<string key="{key}" value={quoteattr(str(value))}/>' for key, value in attributes.items())

    lines = [f"<log>{top}"]
    for case, events in traces.items():
        lines += ["<trace>" + tags({"concept:name": case}), *(f"<event>{tags(e)}</event>" for e in events), "</trace>"]
    return between.join([*lines, "</log>"])


def named(names, **more):
    return [{"concept:name": name} | more for name in names]


VISITS = [("s1", 0, "a"), ("s2", 1, "b"), ("s1", 2, "b"), ("s2", 3, "a"), ("s1", 4, "c")]
EXTRAS = {
    "user_id": lambda row, session: "u" + session[1],
    "event_id": lambda row, session: 100 + row,
    "id": lambda row, session: row,
    "order_id": lambda row, session: "o7" if row == 4 else "",
    "session_start_time": lambda row, session: at(0),
    "server_upload_time": lambda row, session: at(100 - row),
}


@pytest.mark.parametrize("extra", EXTRAS)
@pytest.mark.parametrize("names", ["session_id,time,page", "visitorid,time,event", "session_id,time,item_id"])
def test_times_that_differ_within_a_session_make_a_log(read, write, names, extra):
    rows = [(EXTRAS[extra](row, who), who, at(minute), page) for row, (who, minute, page) in enumerate(VISITS)]
    assert read(write(csv(f"{extra},{names}", rows))) == steps("abc", "ba")


def test_the_id_column_keeps_sessions_as_baskets_and_the_note_leads_back(read, write, run):
    path = write(csv("session_id,timestamp,page", [(who, at(minute), page) for who, minute, page in VISITS]))
    assert read(path, id_column=["session_id"]) == [("a", "b"), ("a", "b", "c")]
    command = ["mine", "-t", path, "--id-column", "session_id", "--measure", "support", "--min-count", 1, "-v"]
    [note] = [line for line in run(*command).err.splitlines() if "finds journeys" in line]
    assert "2 sequences" in run(*command, *advice(note)).err


@pytest.mark.parametrize("header", ["InvoiceNo,InvoiceDate,Description,CustomerID", "order_id,time,product,session_id"])
def test_an_order_whose_lines_are_stamped_apart_is_a_basket(read, write, header):
    rows = [(who[1], at(minute), item, 70) for who, minute, item in VISITS]
    assert read(write(csv(header, rows))) == [("a", "b"), ("a", "b", "c")]


def test_a_session_with_one_time_is_a_basket(read, write):
    rows = [(who, at(int(who[1])), page) for who, _, page in VISITS]
    assert read(write(csv("session_id,timestamp,page", rows))) == [("a", "b"), ("a", "b", "c")]


def test_a_busy_shop_keeps_its_views(read, write):
    rows = [(1433221332117 + n, n, "view", n % 7, "") for n in range(300)]
    rows += [(1433229332117 + n, n, "transaction", n % 7, 9000 + n) for n in range(10)]
    found = read(write(csv("timestamp,visitorid,event,itemid,transactionid", rows)))
    assert found == steps(*[["view"]] * 290, *[["view", "transaction"]] * 10)


def test_sessions_that_first_repeat_late_are_a_log(read, write):
    rows = [(f"s{n % 300}", at(n), "ab"[n // 300], "phone") for n in range(600)]
    assert read(write(csv("session_id,timestamp,page,device", rows))) == steps(*["ab"] * 300)


def test_a_later_log_is_read_as_the_first(write):
    def log(seed, stages):
        rows = [(case, time + delay, page, stage) for case, time, page, _ in shop(seed) for stage, delay in stages]
        return write(csv("case_id,timestamp,activity,lifecycle", rows), f"{seed}-{len(stages)}.csv")

    both = [("complete", ""), ("start", ".5"), ("suspend", ".7")]
    first, second = (redtopk.mine(log(0, both), 2, validate=log(1, stages)) for stages in (both, both[:1]))
    assert first.picks == second.picks and len(first.picks) == 2


@pytest.mark.parametrize("name", ["lifecycle", "stage"])
@pytest.mark.parametrize("later", [["suspend", "complete"], ["start", "schedule"], ["start", "complete", "other"]])
def test_new_rows_follow_the_lifecycle_of_the_picks(name, later, write):
    def log(rows):
        return pd.DataFrame(rows, columns=["case_id", "timestamp", "activity", name])

    stages = [("complete", ""), ("start", ".5")]
    rows = [(case, time + delay, page, stage) for case, time, page, _ in shop(0) for stage, delay in stages]
    picks = redtopk.mine(log(rows), 1)
    pages = re.findall(r"\w+", picks[0].pattern)
    # The first step is never completed, so the journey is not there.
    new = [("new", at(n), page, later[n % len(later)]) for n, page in enumerate(pages)]
    new.append(("new", at(99), "elsewhere", ""))
    for marker in picks, redtopk.load(write(picks.render("json"), "picks.json")):
        alone, together = marker.transform(log(new)), marker.transform(log(rows + new))
        assert not alone.loc["new"].any() and not together.loc["new"].any()
        assert marker.transform(log([(*row[:3], "complete") for row in new])).loc["new"].all()


def test_a_spreadsheets_days_order_a_session(read, write):
    rows = [(who, 45352.375 + minute / 1440, page) for who, minute, page in VISITS]
    assert read(write(csv("session_id,timestamp,page", rows))) == steps("abc", "ba")


def test_a_few_later_times_make_a_log_but_midnight_does_not(read, write):
    def sessions(first, later):
        rows = [(f"s{n}", first, page) for n in range(20) for page in "ab"] + [("s0", later, "c")]
        return read(write(csv("session_id,timestamp,page", rows)))

    assert sessions(at(0), at(1))[-1] == [("a", "b"), ("c",)]
    assert sessions("2024-03-01", "2024-03-02")[-1] == ("a", "b", "c")


def test_the_hint_names_the_time_of_the_event(read, write):
    rows = [(at(100 - minute), at(minute), item, who) for who, minute, item in VISITS]
    path = write(csv("server_upload_time,event_time,product,user_id", rows))
    with refused(r"a log of events \(--time-column event_time\)"):
        read(path)
    assert read(path, time_column="event_time") == steps("abc", "ba")


def shop(seed=0):
    rng, rows = random.Random(seed), []
    for session in range(300):
        pages, variant = rng.sample("abcdef", rng.randint(2, 4)), rng.choice("AB")
        pages += ["cart", "pay"] if rng.random() < (0.6 if variant == "A" else 0.1) else []
        rows += [(f"s{session}", at(session * 9 + n), page, variant) for n, page in enumerate(pages)]
    return rows


@pytest.mark.parametrize("target", ["page=pay", "variant", "duration"])
def test_a_target_is_about_sessions(write, run, target):
    path = write(csv("session_id,timestamp,page,variant", shop()))
    assert "300 sequences" in run("mine", "-t", path, "--target", target, "-v").err


def test_a_target_that_changes_within_a_user_is_about_rows(write):
    rows = [(who, time, page, n % 2) for n, (who, time, page, _) in enumerate(shop())]
    assert prepared(write(csv("user_id,date,action,won", rows)), target="won")[1].unit == "row"


@pytest.mark.parametrize("flags", ["-m mms", "--fdr 0.05", "--measure lift", "--measure support"])
def test_a_column_of_the_case_needs_groups(write, run, flags):
    command = ["mine", "-t", write(csv("case_id,timestamp,activity,variant", shop())), "--target", "variant=A"]
    outcome = run(*command, *flags.split())
    assert outcome.status == 2 and "Traceback" not in outcome.err and "-m" in outcome.err
    assert re.search("cart|pay", run(*command).out)


@pytest.mark.parametrize("seed", range(3))
def test_one_log_as_csv_xes_and_a_frame(write, seed):
    rows, traces = [row[:3] for row in shop(seed)], {}
    for case, time, page in rows:
        traces.setdefault(case, []).append({"concept:name": page, "time:timestamp": time.replace(" ", "T")})
    frame = pd.DataFrame(rows, columns=["session_id", "timestamp", "page"]).astype({"timestamp": "datetime64[ns]"})
    inputs = [write(csv("session_id,timestamp,page", rows)), write(xes(traces), "a.xes"), frame]
    first, *others = ([(pick.events, pick.count, pick.p_chance) for pick in redtopk.mine(given)] for given in inputs)
    assert first and others == [first, first]


OVERLAP = [("a", "start", 0), ("b", "start", 1), ("a", "COMPLETE", 5), ("b", "complete", 9)]
LEGACY = '<classifier name="MXML" keys="concept:name lifecycle:transition"/>'


@pytest.mark.parametrize("form", ["csv", "", LEGACY])
def test_an_activity_is_one_event_and_its_case_lasts_from_its_start(read, write, run, form):
    keys, notes = ["concept:name", "lifecycle:transition", "time:timestamp"], []
    cases = {case: [(name, stage, at(minute * case)) for name, stage, minute in OVERLAP] for case in (1, 2)}
    if form == "csv":
        text = csv(",".join(["case:concept:name", *keys]), [(case, *row) for case in cases for row in cases[case]])
    else:
        text = xes({case: [dict(zip(keys, row, strict=True)) for row in cases[case]] for case in cases}, form)
    path = write(text)
    assert read(path, notes) == steps("ab", "ab")
    assert any("left out 4 rows" in note for note in notes)
    [note] = [line for line in run("mine", "-t", path).err.splitlines() if "left out 4" in line]
    assert advice(note) == ["--ignore-column", keys[1]]
    assert read(path, ignore_column=[keys[1]]) == steps("abab", "abab")
    assert seconds(path) == [540, 1080]


def seconds(path):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("redtopk.preparing._for_target", lambda log, *_: log)
        return durations(prepared(path, target="duration")[0]).tolist()


@pytest.mark.parametrize("order", [1, -1])
def test_a_case_lasts_until_its_last_end(read, write, order):
    rows = [(1, "a", 0, 50), (1, "b", 10, 20), (2, "b", 0, 5), (2, "a", 7, 30), (3, "a", 0, 1), (3, "b", 4, None)]
    rows = [(case, name, *[at(start), end and at(end)][::order]) for case, name, start, end in rows]
    path = write(csv("case,activity," + ",".join(["start_time", "end_time"][::order]), rows))
    assert read(path) == steps("ab", "ba", "ab")
    assert seconds(path) == [3000, 1800, 240]


def test_the_mean_duration_counts_the_last_activity(write, run):
    rows = [(n, name, at(n + k), at(n + k + (60 if name == "slow" else 1))) for n in range(200) for k, name in
            enumerate(["open", "slow" if n % 2 else "quick"])]  # fmt: skip
    outcome = run(
        "mine", "-t", write(csv("case,activity,start_time,end_time", rows)), "--target", "duration", "--format", "table"
    )
    assert "31.5" in outcome.out


def test_na_is_a_case_among_letters_only(read, write):
    def log(*cases):
        return write(
            csv("Case ID,activity,time", [(case, name, at(n)) for case in cases for n, name in enumerate("ab")])
        )

    assert read(log("A", "MZ", "NA", "NB")) == steps(*["ab"] * 4)
    with refused("line 6: the row has an item but no id"):
        read(log("1", "2", "NA"))


@pytest.mark.parametrize("day", ["2024-03-21 ", "21/03/2024 ", None])
def test_nanoseconds_are_in_order(read, write, day):
    rows = [(1, name, f"{day or '2024-03-21 '}09:00:00.00000000{n}") for n, name in [(3, "c"), (1, "a"), (2, "b")]]
    frame = pd.DataFrame(rows, columns=["case_id", "activity", "time"])
    assert read(write(frame.to_csv(index=False)) if day else frame.astype({"time": "datetime64[ns]"})) == steps("abc")


@pytest.mark.parametrize("bad", ["0000-00-00 00:00:00", "2024-02-30 00:00:00", "25/03/24 10:00", "soon"])
def test_a_bad_time_is_blamed_on_its_line(read, write, bad):
    rows = [(1, "a", time) for time in (at(0), at(1), bad, at(2))]
    with refused(f"line 4: .*{bad}"):
        read(write(csv("session_id,page,timestamp", rows)))


def test_the_classifier_names_the_activities(read, write):
    events = named("a", **{"lifecycle:transition": "Wait"}) + named("a", **{"lifecycle:transition": "In Progress"})
    assert read(write(xes({1: events}, LEGACY))) == steps(["a+Wait", "a+In Progress"])
    top = """<classifier scope="trace" keys="x"/><classifier keys="'the team' concept:name"/>"""
    assert read(write(xes({1: named("ab", **{"the team": "x"})}, top))) == steps(["x+a", "x+b"])


def test_xes_keeps_its_order_within_a_day(read, write):
    events = named("cab" * 9, **{"time:timestamp": "2024-03-02"}) + named("z", **{"time:timestamp": "2024-03-01"})
    assert read(write(xes({1: events}))) == steps("z" + "cab" * 9)


def test_xes_files_in_their_own_encodings(read, write):
    def file(encoding, name):
        text = f'<?xml version="1.0" encoding="{encoding}"?>\n' + xes({1: named(["prüfen", name])})
        return write(text.encode(encoding), f"{name}.xes")

    paths = [file("UTF-8", "a"), file("UTF-8", "b"), file("ISO-8859-1", "c")]
    assert read(paths) == steps(*(["prüfen", name] for name in "abc"))
    with refused("d.xes, line 3: .*mismatched tag"):
        read([paths[0], write("<log>\n<trace>\n</log>", "d.xes")])


def test_xes_on_one_long_line(read, write):
    text = xes({n: named("ab") for n in range(2000)}, between=" " * (source.MAX_LINE // 8000))
    assert read(write(text)) == steps(*["ab"] * 2000)


@pytest.mark.parametrize("seed", range(20))
def test_any_spelling_of_xml_reads_as_a_parser_reads_it(read, write, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(source, "BLOCK", rng.choice([4, 40, 4000]))
    values = ["a", "b > c", "x &amp; y", "&#233;", "p/>q", "two\nlines", "what?!"]
    forms = ['<string key="{}" value="{}"/>', "<string key='{}' value='{}' />", '<string\nvalue="{1}" key = "{0}"/>']
    forms.append('<string key="{}" value="{}"><string key="concept:name" value="nested"/></string>')
    noise = ["", "\n", "\n<!-- </trace>\n<event>\n -->", "<?note <event> ?>"]

    def event():
        return f"<event>{rng.choice(noise)}{rng.choice(forms).format('concept:name', rng.choice(values))}</event>"

    traces = ["".join(event() + rng.choice(noise) for _ in range(rng.randint(1, 4))) for _ in range(30)]
    text = (
        "<log>\n" + "".join(f"<trace>{trace}</trace{rng.choice(['', ' '])}>\n" for trace in traces) + "<trace/></log>"
    )
    expected = [[event[0].get("value") for event in trace] for trace in ElementTree.fromstring(text) if len(trace)]
    assert read(write(text)) == steps(*expected)


def test_an_access_log(read, write):
    line = '192.0.2.{} - - [01/Mar/2024:{}:00 +0000] "{}" 200 5{}\n'.format
    text = line(1, "09:00", "GET /b?q=1 HTTP/1.1", "") + line(2, "09:00", "GET /a HTTP/1.1", ' "-" "Mozilla/5.0 (X)"')
    text += line(1, "09:00", "POST /a HTTP/2", "") + line(1, "09:01", "-", "") + line(1, "11:00", "GET /c HTTP/1.1", "")
    assert read(write(text)) == steps(["/b", "/a", "/c"], ["/a"])
    assert read(write(text), session_gap="30min") == steps(["/b", "/a"], ["/c"], ["/a"])
    assert read(write(text), where=["method=POST"]) == steps(["/a"])
    with refused("line 6: expected a request"):
        read(write(text + "restarted\n"))
