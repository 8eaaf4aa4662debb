import json

import pytest
from click.testing import CliRunner

from tests.pipeline.web import crawl_file, dump, line, write_crawl
from wv157.cli.runs.plan import command
from wv157.config.run import RunSettings, overridden
from wv157.plan import sample
from wv157.plan.projection import make_plan


@pytest.mark.spark
def test_a_tenth_of_the_files_projects_the_tokens_after_deduplication(run, lid176, tmp_path):
    wet = write_crawl(tmp_path / "wet", range(20), languages=["en", "cy"])
    flags = ["--wet", wet, "--lid-model", str(lid176), "--dim", "8", "--no-near-duplicates"]
    plan = json.loads(CliRunner().invoke(command, [*flags, "--json"], catch_exceptions=False).stdout)
    assert (plan["sampled_files"], plan["files"]) == (2, 20)
    assert all(plan["core_hours"][stage] > 0 for stage in ("corpus", "tokens", "vectors"))
    stats = run(sources={"wet": wet}, until="tokens")
    for code in ("en", "cy"):
        real = stats.languages[code].sources["wet"].tokens
        assert plan["languages"][code]["tokens"] == pytest.approx(real, rel=0.1)
    assert "holds no fr" in CliRunner().invoke(command, [*flags, "--lang", "cy,fr"]).stdout


def test_files_that_repeat_each_other_are_not_projected_to_grow(tables, site):
    site.add_crawl("CC-MAIN-2026-43", [crawl_file(0, languages=["fr"])] * 500)
    plan = make_plan(
        RunSettings.checked(overridden(tables, {"sources": {**site.sources, "crawl": "latest"}}))
    )
    assert len(site.asked("*.wet.gz")) == 10
    assert plan.languages["fr"].lines == pytest.approx(31, rel=0.01)


def test_only_the_head_of_a_wikipedia_is_downloaded(tables, site, monkeypatch, tmp_path):
    (path,) = site.add_dump("cywiki", dump("cy", range(400)))
    monkeypatch.setattr(sample, "DUMP_BYTES", len(site.files[path]) // 4)
    remote = {"lang": "cy", "until": "tokens", "sources": {**site.sources, "wikipedia": True}}
    plan = make_plan(RunSettings.checked(overridden(tables, remote)))
    assert plan.failed == []
    assert plan.languages["cy"].sampled_lines < 120
    assert plan.languages["cy"].lines == pytest.approx(400, rel=0.1)
    assert plan.languages["cy"].tokens > 400 * len(line("cy", 0).split()) * 0.8
    assert not (tmp_path / "out").exists()
