"""Settings of the trainer. Those that fastText has keep its names and meanings."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from wv157.config.section import Flag, Section


class TrainSettings(Section):
    PAPER: ClassVar[Mapping[str, Any]] = {
        "dim": 300, "ws": 5, "epoch": 10, "lr": 0.05, "neg": 10, "minn": 5, "maxn": 5,
        "min_count": 5, "bucket": 2_000_000, "t": 1e-4, "context_weight": 0,
    }  # fmt: skip

    model: Literal["positional", "cbow", "skipgram"] | None = Field(
        None,
        description="CBOW with position weights, plain CBOW or skip-gram.  "
        "[default: positional; cbow with --engine fasttext]",
    )
    engine: Literal["native", "fasttext"] = Field(
        "native", description="Our trainer, or the stock fastText library, which has no position weights."
    )
    dim: int = Field(300, ge=1, le=4096, description="Size of the vectors.")
    ws: int = Field(5, ge=1, le=100, description="Words of context on each side.")
    epoch: int = Field(10, ge=1, le=100_000, description="Passes over the text.")
    lr: float = Field(0.05, gt=0, description="Learning rate at the start; it falls to zero.")
    neg: int = Field(10, ge=1, le=100, description="Negative samples for each target.")
    minn: int | None = Field(
        None,
        ge=0,
        le=32,
        description="Shortest character n-gram.  "
        "[default: 5; 3 under 10M tokens; 1 for Chinese, Japanese and Korean]",
    )
    maxn: int | None = Field(
        None,
        ge=0,
        le=32,
        description="Longest character n-gram; 0 for none.  [default: 5; 3 for Chinese, Japanese and Korean]",
    )
    min_count: int = Field(
        5, ge=1, lt=2**31, description="Words that occur less often get no row of their own."
    )
    min_tokens: int = Field(1000, ge=0, description="A run skips a language that has fewer tokens.")
    max_vocab: int = Field(
        2_000_000, ge=3, le=100_000_000, description="Keep at most this many words, the most frequent."
    )
    bucket: int | None = Field(
        None,
        ge=0,
        le=1_000_000_000,
        description="Rows of the n-gram table.  [default: sized to the vocabulary, at most 2000000]",
    )
    t: Annotated[float | None, Flag("-t")] = Field(
        None,
        gt=0,
        description="Words more frequent than this share of the text are subsampled.  "
        "[default: 0.0001, rising to 0.001 as the text shrinks from 20M to 2M tokens]",
    )
    context_weight: float | None = Field(
        None,
        ge=0,
        le=10,
        description="How much of each word's output (context) vector is added to its vector.  "
        "[default: 0.4 for positional CBOW on 1M tokens or more, else 0]",
    )
    thread: int | None = Field(None, ge=1, le=1024, description="Threads.  [default: all cores]")
    seed: int = Field(0, ge=0, lt=2**31, description="One seed and one thread give the same bytes each time.")
    checkpoint_seconds: float | None = Field(
        None,
        gt=0,
        description="Training time between checkpoints, from which a stopped run resumes.  "
        "[default: 60, or more if saving would take over 2% of the time]",
    )

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.engine == "fasttext" and self.model == "positional":
            raise ValueError("stock fastText has no position weights: use --model cbow or --engine native")
        if self.engine == "fasttext" and self.context_weight:
            raise ValueError("stock fastText adds no context vectors: leave out --context-weight")
        if self.minn is not None and self.maxn and self.minn > self.maxn:
            raise ValueError(f"minn ({self.minn}) is greater than maxn ({self.maxn})")
        if self.bucket == 0 and self.maxn != 0:
            raise ValueError("bucket = 0 leaves no room for n-grams: also set maxn = 0")
        return self
