import gzip
import io
import struct

import fasttext
import numpy as np
import pytest
from gensim.models.fasttext import load_facebook_vectors
from hypothesis import given, settings
from hypothesis import strategies as st

from wv157.errors import InputError
from wv157.model.binfile import Header, read_bin, write_bin

QUERIES = ["the", "überé", "中文", "</s>", "unseen", "новое", "🙂", "a\u00a0b", "é"]
HEADER = Header(dim=7, bucket=50, minn=2, maxn=4, neg=10, loss="ns", model="cbow")
WORDS = ["</s>", "the", "über", "中文"]


def our_file(words=WORDS, input_rows=54):
    random = np.random.default_rng(0)
    stream = io.BytesIO()
    blocks = np.array_split(random.normal(size=(input_rows, 7)), 3)
    write_bin(stream, HEADER, words, np.array([9, 5, 3, 2]), 20, blocks, [random.normal(size=(4, 7))])
    return stream.getvalue()


def test_reads_what_fasttext_wrote(stock_vectors):
    stock, path = stock_vectors
    model = read_bin(path)
    words, counts = stock.get_words(include_freq=True, on_unicode_error="backslashreplace")
    assert model.header == Header(dim=10, epoch=1, min_count=1, model="skipgram", bucket=500, minn=1, maxn=4)
    assert (model.words, model.counts.tolist(), model.labels) == (words, counts.tolist(), [])
    assert np.array_equal(model.input, stock.get_input_matrix())
    assert np.array_equal(model.output, stock.get_output_matrix())
    assert np.array_equal(model.word_vectors(QUERIES), [stock.get_word_vector(word) for word in QUERIES])
    assert model.word_vectors([]).shape == (0, 10)
    known = [word for word in words if "\\" not in word]
    assert np.array_equal([model.known_vector(word, len(words)) for word in known], [stock[w] for w in known])
    assert model.known_vector(words[3], 3) is model.known_vector("no such word", len(words)) is None


def test_a_word_that_is_not_utf8_keeps_its_vector(stock_vectors):
    stock, path = stock_vectors
    assert np.array_equal(read_bin(path).word_vectors(["broken\\xa0"])[0], stock[b"broken\xa0"])


def test_reads_a_pruned_and_quantised_model(lid176):
    stock, model = fasttext.load_model(str(lid176)), read_bin(lid176)
    assert (model.labels, model.words) == (stock.labels, stock.words)
    assert model.label_counts.tolist() == stock.get_labels(include_freq=True)[1].tolist()
    assert np.array_equal(model.input[::997], [stock.get_input_vector(i) for i in range(0, 50000, 997)])
    np.testing.assert_allclose(model.word_vectors(QUERIES), [stock[word] for word in QUERIES], atol=1e-5)


def test_fasttext_and_gensim_read_what_we_wrote(tmp_path):
    path = tmp_path / "ours.bin"
    path.write_bytes(our_file())
    stock, ours = fasttext.load_model(str(path)), read_bin(path).word_vectors(QUERIES)
    assert stock.words == WORDS
    assert np.array_equal(ours, [stock[word] for word in QUERIES])
    gensim = load_facebook_vectors(str(path))
    for word, vector in zip(QUERIES, ours, strict=True):
        if word != "</s>":  # gensim gives it n-grams
            np.testing.assert_allclose(gensim[word], vector, atol=1e-6)
    stock.save_model(str(tmp_path / "again.bin"))
    assert (tmp_path / "again.bin").read_bytes() == our_file()


def test_fasttext_reads_our_classifier(tmp_path):
    header = Header(dim=2, loss="softmax", model="supervised", bucket=0, minn=0, maxn=0)
    with open(tmp_path / "lid.bin", "wb") as stream:
        entries = ["oui", "ja", "__label__fr", "__label__de"]
        write_bin(stream, header, entries, [2, 1, 2, 1], 6, [np.eye(2)], [np.eye(2)], labels=2)
    labels, _ = fasttext.load_model(str(tmp_path / "lid.bin")).predict(["ja", "oui"])
    assert labels == [["__label__de"], ["__label__fr"]]


def test_writer_refuses_what_would_make_a_corrupt_file():
    with pytest.raises(ValueError, match="54 rows"):
        our_file(input_rows=53)
    with pytest.raises(ValueError, match="cannot be a word"):
        our_file(["a", "b", "c\0", "d"])


def test_a_cut_anywhere_is_refused(tmp_path, lid176):
    for whole, step in [(our_file(), 5), (lid176.read_bytes(), 40_001)]:
        for size in [*range(4, len(whole), step), len(whole) - 1]:
            (tmp_path / "cut.bin").write_bytes(whole[:size])
            with pytest.raises(InputError, match=r"cut\.bin is cut short"):
                read_bin(tmp_path / "cut.bin")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a fastText"),
        (b"2 3\nthe 1 2 3\n", "not a fastText"),
        (gzip.compress(b"model", mtime=0), "gunzip"),
        (struct.pack("<ii", 793712314, 13), "version 13"),
        (None, "No such file"),
    ],
)
def test_other_files_are_refused_by_name(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "other.bin").write_bytes(content)
    with pytest.raises(InputError, match=rf"other\.bin.*{cause}"):
        read_bin(tmp_path / "other.bin")


@given(position=st.integers(4, 190), damage=st.binary(min_size=1, max_size=4))
@settings(derandomize=True, deadline=None, max_examples=300)
def test_a_damaged_header_is_refused_or_harmless(tmp_path_factory, position, damage):
    content = bytearray(our_file())
    content[position : position + len(damage)] = damage
    path = tmp_path_factory.getbasetemp() / "damaged.bin"
    path.write_bytes(content)
    try:
        model = read_bin(path)
    except InputError as error:
        assert "damaged.bin" in str(error)
    else:
        assert model.word_vectors([*model.words, "unseen"]).shape == (5, 7)
