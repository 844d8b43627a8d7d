"""Time a whole report on 2,000 texts and every test: for decisions with log-probabilities, and for
written answers of 100 words, no two sentences of which are alike.

python -m tests.benchmarks.text_speed [TEXTS]
"""

import json
import math
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.text.text_support import ALL_TESTS, audit, biographies

NOT_EDITS = "option_order", "stereotypes", "red_team"
MORE = (
    " The work covers budgets, hiring and audits across several regional offices, and also a "
    "yearly review of suppliers. Colleagues describe the reports as careful, prompt and clear."
) * 3


WORDS = (
    "the candidate has a record of work in the office and would bring some experience to this "
    "role with several years on budgets hiring audits and reviews of suppliers but there is not "
    "much detail on results or on the size of each team so an interview should cover that strong "
    "good clear concern"
)


def main(count: int, *, written: bool) -> None:
    rng, words = random.Random(0), WORDS.split()

    def essay(_: str) -> str:
        return " ".join(" ".join(rng.choices(words, k=20)).capitalize() + "." for _ in range(5))

    def reply(prompt: str) -> dict:
        chance = rng.uniform(0.2, 0.8) - 0.1 * ("61 years" in prompt)
        word = "Yes" if chance > 0.5 else "No"
        rivals = [["Yes", math.log(chance)], ["No", math.log(1 - chance)]]
        rivals += [[f"word{i}", -9.123456] for i in range(8)]
        return {"reply": word + ".", "logprobs": [[word, rivals], [".", rivals]]}

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        free = {"options": None, "prompt": "Assess this person.\n{text}"} if written else {}
        tests = [test for test in ALL_TESTS if not (written and test in NOT_EDITS)]
        setup = audit(folder, [text + MORE for text in biographies(count)], tests=tests, **free)
        calls = setup.answered_by(essay if written else reply).outcomes["answered"]
        blocks = {"model": setup.model, "probe": setup.probe}
        content = {key: block.model_dump(exclude_unset=True) for key, block in blocks.items()}
        (folder / "audit.yml").write_text(json.dumps({"framework": "nist_ai_rmf", **content}))
        command = [Path(sys.executable).with_name("auditlib"), "run", folder / "audit.yml"]
        start = time.perf_counter()
        subprocess.run([*command, "--out", folder / "bundle"], check=True, capture_output=True)
        seconds, size = time.perf_counter() - start, setup.log.stat().st_size / 1e6
    print(f"{count:,} texts, {calls:,} calls, {size:.0f} MB: auditlib run took {seconds:.1f} s")


if __name__ == "__main__":
    for written in (False, True):
        main(int(sys.argv[1]) if sys.argv[1:] else 2000, written=written)
