"""Settings of the trainer. Those that fastText has keep its names and meanings."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self

from pydantic import model_validator

from wv157.config.section import Section, setting

Architecture = Literal["joint", "positional", "cbow", "skipgram"]
TOKENS_FOR_POSITIONAL = 16_000_000


class TrainSettings(Section):
    PAPER: ClassVar[Mapping[str, Any]] = {
        "dim": 300, "ws": 5, "epoch": 10, "lr": 0.05, "neg": 10, "minn": 5, "maxn": 5,
        "min_count": 5, "bucket": 2_000_000, "t": 1e-4, "context_weight": 0, "model": "positional",
    }  # fmt: skip

    model: Architecture | None = setting(
        None,
        "CBOW with position weights, plain CBOW, skip-gram, or joint: positional beside skip-gram.  "
        "[default: joint under 16M tokens, else positional; cbow with --engine fasttext]",
    )
    engine: Literal["native", "fasttext"] = setting(
        "native", "Our trainer, or the stock fastText library, which has no position weights."
    )
    dim: int = setting(300, "Size of the vectors.", ge=1, le=4096)
    ws: int | None = setting(
        None,
        "Words of context on each side.  [default: 5; 10 to 25 for a joint model's meaning]",
        ge=1,
        le=100,
    )
    epoch: int = setting(10, "Passes over the text.", ge=1, le=100_000)
    lr: float | None = setting(
        None, "Learning rate at the start; it falls to zero.  [default: 0.05; up to 0.1 if joint]", gt=0
    )
    neg: int | None = setting(
        None,
        "Negative samples for each target.  [default: 10; 1 to 3 for a joint model's meaning]",
        ge=1,
        le=100,
    )
    minn: int | None = setting(
        None,
        "Shortest character n-gram.  "
        "[default: 5; 3 if joint or under 10M tokens; 1 for Chinese, Japanese and Korean]",
        ge=0,
        le=32,
    )
    maxn: int | None = setting(
        None,
        "Longest character n-gram; 0 for none.  [default: 5; 6 if joint; 3 for Chinese, Japanese and Korean]",
        ge=0,
        le=32,
    )
    min_count: int = setting(5, "Words that occur less often get no row of their own.", ge=1, lt=2**31)
    min_tokens: int = setting(1000, "A run skips a language that has fewer tokens.", ge=0)
    max_vocab: int = setting(
        2_000_000, "Keep at most this many words, the most frequent.", ge=3, le=100_000_000
    )
    bucket: int | None = setting(
        None,
        "Rows of the n-gram table.  [default: sized to the vocabulary, at most 2000000]",
        ge=0,
        le=1_000_000_000,
    )
    t: float | None = setting(
        None,
        "Words more frequent than this share of the text are subsampled.  "
        "[default: 0.0001, rising to 0.001 as the text shrinks from 20M to 2M tokens; "
        "lower for a joint model's meaning]",
        gt=0,
        flag="-t",
    )
    context_weight: float | None = setting(
        None,
        "How much of each word's output (context) vector is added to its vector.  "
        "[default: 0.4 for positional CBOW on 1M tokens or more, else 0]",
        ge=0,
        le=10,
    )
    thread: int | None = setting(None, "Threads.  [default: all cores]", ge=1, le=1024)
    seed: int = setting(0, "One seed and one thread give the same bytes each time.", ge=0, lt=2**31)
    checkpoint_seconds: float | None = setting(
        None,
        "Training time between checkpoints, from which a stopped run resumes.  "
        "[default: 60, or 5% of a short training; more if saving would take over 2.5% of the time]",
        gt=0,
    )

    def architecture(self, tokens: float) -> Architecture:
        if self.model or self.engine == "fasttext":
            return self.model or "cbow"
        return "joint" if tokens < TOKENS_FOR_POSITIONAL and self.dim > 1 else "positional"

    def as_in_first_release(self) -> Self:
        """In 0.1, a small text had the default model of a large one."""
        return self.model_copy(update={"model": self.architecture(TOKENS_FOR_POSITIONAL)})

    @classmethod
    def checked(cls, values: Mapping[str, Any], preset: str | None = None) -> Self:
        """The stock library's nearest to the paper's model is plain CBOW."""
        stock = {"model": "cbow"} if preset and values.get("engine") == "fasttext" else {}
        return super().checked({**stock, **values}, preset)

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.engine == "fasttext" and self.model in ("positional", "joint"):
            raise ValueError("stock fastText has no position weights: use --model cbow or --engine native")
        if self.engine == "fasttext" and self.context_weight:
            raise ValueError("stock fastText adds no context vectors: leave out --context-weight")
        if self.model == "joint" and self.dim < 2:
            raise ValueError("the joint model has two parts, so it needs --dim 2 or more")
        if self.minn is not None and self.maxn and self.minn > self.maxn:
            raise ValueError(f"minn ({self.minn}) is greater than maxn ({self.maxn})")
        if self.bucket == 0 and self.maxn != 0:
            raise ValueError("bucket = 0 leaves no room for n-grams: also set maxn = 0")
        return self
