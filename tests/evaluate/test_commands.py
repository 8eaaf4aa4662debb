import json

import pytest

from wv157.evaluate.known import ANALOGY_NAMES

MODEL = "5 3\nman 1 0 0\nwoman 1 1 0\nking 0 0 1\nqueen 0 1 1\npear\x1b[2J 1 -1 0\n"
QUESTIONS = ": family\nman woman king queen\nman woman boy girl\n: gram1\nwoman man king queen\n"


def test_evaluate_prints_sections_kinds_mistakes_and_correlations(cli, saved):
    sets = (
        "--analogies",
        saved(QUESTIONS, "q.txt"),
        "--similarity",
        saved("man woman 9\nman king 2\n", "s.txt"),
    )
    assert cli("evaluate", saved(MODEL, "m.vec"), *sets, "--mistakes", 1).out.splitlines()[:10] == [
        "accuracy  coverage  questions  q.txt",
        "  100.0%     50.0%          2    family",
        "    0.0%    100.0%          1    gram1",
        "                                   woman : man :: king : pear\\x1b[2J, not queen",
        "  100.0%     50.0%          2  semantic",
        "    0.0%    100.0%          1  syntactic",
        "   50.0%     66.7%          3  total",
        "",
        "spearman  pearson  coverage  pairs  known words only",
        "   1.000    1.000    100.0%      2  s.txt",
    ]


def test_json_stays_clean_of_notes(wv157, saved):
    questions = saved(QUESTIONS + "one word\n")
    done = wv157(
        "evaluate", saved(MODEL, "m.vec"), "--analogies", questions, "--similarity", "simlex999", "--json"
    )
    results = json.loads(done.stdout)
    assert results["analogies"][0]["semantic"] == {
        "accuracy": 1,
        "coverage": 0.5,
        "questions": 2,
        "covered": 1,
        "correct": 1,
    }
    assert results["similarity"][0]["pairs"] == 999
    assert "left out line 6" in done.stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "its language is unknown; name a set"),
        (["--lang", "Cornish"], "'kw' has no published set"),
        (["--lang", "br", "--topics", "sib200"], "sib200: no such set is known for 'br'"),
        (["--topics", "es=t.csv"], "drop `es=` before t.csv"),
        (["--analogies", "frr"], "frr: no such file or published set (cs, de,"),
        (["--analogies", "absent.txt"], "absent.txt: no such file"),
        (["--similarity", "men"], "men: no such file or published set (wordsim353,"),
    ],
)
def test_wrong_usage_gets_one_line(flags, message, cli, saved):
    [line] = cli("evaluate", saved(MODEL, "m.vec"), *flags, code=2).err.splitlines()
    assert message in line


def test_the_help_lists_every_published_set(cli):
    assert " ".join(ANALOGY_NAMES) in " ".join(cli("evaluate", "--help").out.split())


def test_neighbors_shows_the_words_that_it_has_and_names_the_others(cli, saved, lee_bin):
    printed = cli("neighbors", saved(MODEL, "m.vec"), "prince", "king", "-k", 1, code=1)
    assert printed.out == "king\n  0.707  queen\n"
    assert "no vector for 'prince'" in printed.err
    assert cli("neighbors", lee_bin, "policewomen").out.startswith("policewomen  (from its n-grams;")
    assert len(json.loads(cli("neighbors", lee_bin, "police", "--json").out)["police"]) == 10


def test_slips_in_a_sheet_get_notes_and_a_vec_gets_its_texts_size(cli, saved):
    rows = [f"man woman king {n},{label}\n" for n, label in enumerate(["health", "war"] * 3 + ["helth"])]
    sheet, model = saved("".join(["text,label\n", *rows, rows[0]]), "t.csv"), saved(MODEL, "es.vec")
    saved('{"tokens": 116438, "dropped": {"held_out": 2288}}', "es.train.json")
    command = "evaluate", model, "--lang", "es", "--topics", f"es={sheet}", "--word-classes", sheet
    notes = " ".join(json.loads(cli(*command, "--json").out)["notes"])
    assert "'helth'" in notes and "left out 1 of 8 rows" in notes and "holds sentences" in notes
    printed = cli(*command).out
    assert "7 (3 labels)" in printed and "training text has 114,150 tokens" in printed
    saved("[", "es.train.json")
    assert "training text" not in cli(*command).out
