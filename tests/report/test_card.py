from markdown_it import MarkdownIt

from wv157.cli.runs.summary import print_summary
from wv157.config.clean import CleanSettings
from wv157.config.run import RunSettings
from wv157.report.card import render_card
from wv157.report.page import render_report
from wv157.stats import HeldOut, Score


def test_a_card_gives_sources_scores_settings_and_licences(three):
    card = render_card(three, "br")
    for line in [
        "# Breton word vectors (br)",
        "| Crawl (WET) | 1,000 | 450 | 13,500 | 225 |",
        "- Wikipedia: brwiki-20260101.",
        "- Crawl (WET): CC-MAIN-2025-33. Files not read in full: 1.",
        "| analogies | questions.txt | 53.5% | – | – | 75.0% | – |",
        "| train.dim | 300 |",
        "| lid.min_score | 0.8 |",
    ]:
        assert line in card.splitlines()
    assert "CC BY-SA 4.0" in card and "commoncrawl.org/terms-of-use" in card


def test_a_source_that_gave_no_line_has_no_licence_in_the_card(three):
    three.languages["br"].sources["wet"].kept = 0
    assert "terms-of-use" not in render_card(three, "br")


def test_a_card_names_no_private_folder(three):
    breton = three.languages["br"]
    breton.inputs[0].name = "s3://secret-bucket/crawl/one.wet.gz"
    breton.vectors.notes = ["/home/secret name/set.txt: left out line 3 (expected four words)"]
    breton.settings["lid"] = {
        "lid_model": "/home/secret name/own.bin",
        "lid_profile": "/data/10:00/Secret, J/secret/profile",
        "lid_verifier": "https://secret.example/verifier",
    }
    card = render_card(three, "br")
    assert "secret" not in card.lower() and "name/" not in card
    assert "one.wet.gz" in card and "own.bin" in card


def test_a_card_gives_the_command_that_tokenises_as_the_run_did(three):
    three.languages["br"].settings["tokens"] = {
        "lowercase": True,
        "max_token_length": 100,
        "apostrophes": "moses",
    }
    assert "`wv157 tokenize --lang br --lowercase --apostrophes moses --spelling as-found`" in render_card(
        three, "br"
    )


def test_web_text_is_no_markup(filled_with):
    text = "<u>a</u>|b\n# c ![d](e) *f* _g_ `h` &amp; \\"
    page = MarkdownIt("commonmark").enable("table").render(render_card(filled_with(text), "br"))
    shown = "&lt;u&gt;a&lt;/u&gt;|b⟨U+000A⟩# c ![d](e) *f* _g_ `h` &amp;amp; \\"
    assert f"<td>{shown}</td>" in page and f"<li>Note: {shown}</li>" in page
    assert not any(tag in page for tag in ("<u>", "<img", "<em>", "<code>h"))


def test_card_and_report_agree_on_counts_and_a_harmless_note_has_no_banner(three):
    breton = three.languages["br"]
    breton.vectors.held_out = HeldOut(lines=30, tokens=590)
    breton.notes = breton.vectors.notes = ["harmless"]
    figures = {"value": 0.6, "untrained": 0.4, "chance": 0.25, "items": 1004, "labels": 7, "coverage": 1}
    breton.vectors.scores = [Score(name="set", kind="topics", **figures)]
    page = render_report(three)
    for text in (render_card(three, "br"), page):
        assert text.count(" 13,000 tokens") >= 2 and "Another 590 were" in text
        assert "1,004 (7 labels)" in text and "25.0%" in text
    assert 'title="untrained 40.0%, coverage 100%, 1,004 items"' in page
    assert '<p class="quiet"><b>Note.</b> harmless' in page


def test_the_summary_fits_a_terminal(three, capsys):
    three.languages["br"].vectors.scores = [
        Score(name="set", kind=kind, value=0.9, untrained=0.6, coverage=1, items=1000)
        for kind in ("held_out", "similarity", "topics", "word_classes", "analogies")
    ]
    print_summary(three, RunSettings.model_construct(out="out", lang=()))
    printed = capsys.readouterr().out
    assert max(map(len, printed.splitlines())) <= 80 and printed.count("90.0% (60.0%)") == 5


def test_the_card_says_how_the_text_was_cleaned(three):
    breton = three.languages["br"]
    assert "near-copies kept; lists, notices and spam kept; personal data not" in render_card(three, "br")
    breton.settings["clean"] = CleanSettings(unnatural_filter=False, blocklist="bad.txt").model_dump()
    breton.replaced = {"email": 1200}
    card = render_card(three, "br")
    assert "near-copies and formulas dropped; lists, notices and spam kept; e-mail addresses" in card
    assert "the domains of bad.txt dropped" in card
    assert "before deduplication: email 1,200." in card
