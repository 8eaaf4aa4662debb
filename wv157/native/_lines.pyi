import numpy as np

def split(bodies: list[bytes], max_bytes: int, text: np.ndarray) -> tuple[np.ndarray, ...]:
    """Fills `text`. Returns the columns of `LineSplitter` in lines/split.h, in their order."""
