"""Spark's part in a shuffle, which a plan cannot run."""

import pyarrow as pa

SECONDS_PER_BYTE = 17e-9
"""Processor time to carry blocks from one Python task to another: `make bench-corpus ARGS=shuffle`."""
_LZ4_BLOCK_BYTES = 32 << 10  # spark.io.compression.lz4.blockSize


def packed_size(block: pa.Buffer) -> int:
    starts = range(0, block.size, _LZ4_BLOCK_BYTES)
    return sum(pa.compress(block[at : at + _LZ4_BLOCK_BYTES], "lz4_raw").size for at in starts)
