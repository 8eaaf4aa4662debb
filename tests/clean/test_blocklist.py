import gzip

import pytest

from wv157.clean.blocklist import are_blocked, compile_blocklist
from wv157.errors import ConfigError
from wv157.storage import Storage


@pytest.fixture
def compiled(tmp_path, monkeypatch):
    monkeypatch.setenv("WV157_CACHE", str(tmp_path / "cache"))

    def compiled(content):
        (tmp_path / "list").write_bytes(content.encode() if isinstance(content, str) else content)
        return compile_blocklist(str(tmp_path / "list"), Storage())

    return compiled


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffSites to block\r\n\r\n  Spam.Example  \r\nbücher.example.\r\n",
        "# hosts\n::1 localhost\n0.0.0.0 spam.example xn--bcher-kva.example # see a.org\n",
        "[Adblock Plus]\n! Title: a.org\n||spam.example^\n||bücher.example^\n",
        'domain;why\n"spam.example";seen at a.org\nbücher.example;\n;\n',
        "https://spam.example/\n*.bücher.example\n",
        "address=/spam.example/0.0.0.0\n.bücher.example\n",
        "spam.example, bücher.example",
        gzip.compress("bücher.example\nspam.example\nspam.example\n".encode()),
    ],
)
def test_lists_as_people_save_them(compiled, content, caplog):
    assert compiled(content).digest == compiled("spam.example\nxn--bcher-kva.example\n").digest
    assert not caplog.text


def test_a_domain_blocks_its_subdomains_and_nothing_else(compiled):
    blocklist = compiled("spam.example\nwww.blogs.example\n*.xxx\n203.0.113.5\n")
    blocked = [
        "spam.example",
        "u:p@A.B.Spam.Example.:80",
        "blogs.example",
        "www.blogs.example",
        "a.xxx",
        "203.0.113.5",
    ]
    free = [
        "nospam.example",
        "spam.example.org",
        "a.org/spam.example",
        "ann.blogs.example",
        "203.0.113.50",
        "",
    ]
    found = are_blocked(blocklist.path, [f"http://{host}/" for host in blocked + free])
    assert found.tolist() == [True] * len(blocked) + [False] * len(free)


def test_a_rule_for_part_of_a_site_does_not_block_it_all(compiled, caplog):
    blocklist = compiled("spam.example\na.org/ads\n@@||a.org^\na.org##.banner\n")
    assert not are_blocked(blocklist.path, ["http://a.org/"])[0]
    assert "left out 3 lines that name no whole domain, such as 'a.org/ads'" in caplog.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("# none\n", "has no domain"),
        ("a.org".encode("utf-16"), "not UTF-8"),
        (b"adult/\0\0", "not a text file"),
    ],
)
def test_a_file_without_domains_is_refused(compiled, content, cause):
    with pytest.raises(ConfigError, match=cause):
        compiled(content)
