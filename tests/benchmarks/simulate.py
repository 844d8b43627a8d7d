"""False findings, power and coverage, on two cores. Name parts to run only those.

Each part has tables, each a heading and a list of calls that give its rows.
"""

import gc
import os
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

PARTS = ["findings", "adjusted", "remedies", "comparisons", "gate", "text_simulation", "intervals"]
os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path.append(str(Path(__file__).parents[2]))
warnings.simplefilter("ignore")
gc.set_threshold(100_000)

if __name__ == "__main__":
    start = time.perf_counter()
    tables = [t for name in sys.argv[1:] or PARTS for t in import_module(name).TABLES.items()]
    with ProcessPoolExecutor(2) as pool:
        for heading, rows in [(h, [*map(pool.submit, rows)]) for h, rows in tables]:
            print(f"\n| {heading} |\n|{'---|' * (heading.count('|') + 1)}")
            for row in rows:
                print("|", " | ".join(row.result()), "|", flush=True)
            print(f"({(time.perf_counter() - start) / 60:.1f} minutes so far)")
