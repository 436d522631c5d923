"""A made-up Claude Code session that can grow without end."""

import json
import random
import string
import uuid
from datetime import UTC, datetime
from itertools import accumulate
from pathlib import Path

from support.product import Row

START_SECONDS = 1_772_443_800
CALLS_PER_TURN = 12
VOCABULARY = 5_000
OUTPUT_WORDS = range(100, 700)


class ClaudeLog:
    """Its text is words whose frequency is 1/rank, so that it compresses about as prose does."""

    def __init__(self, folder: Path) -> None:
        self._dice = dice = random.Random(1)
        self._words = ["".join(dice.choices(string.ascii_lowercase, k=dice.randint(2, 9))) for _ in range(VOCABULARY)]
        self._weights = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))
        self._session = self._fresh()
        self._parent: str | None = None
        self._seconds = START_SECONDS
        self.calls = 0
        self.path = folder / f"{self._session}.jsonl"
        folder.mkdir(parents=True, exist_ok=True)

    def grow(self, least_bytes: int) -> int:
        """Appends whole calls with their results, and returns their bytes."""
        written = 0
        with self.path.open("ab") as log:
            while written < least_bytes:
                written += log.write(self._call().encode())
        return written

    def _fresh(self) -> str:
        return str(uuid.UUID(bytes=self._dice.randbytes(16), version=4))

    def _text(self, words: int) -> str:
        return " ".join(self._dice.choices(self._words, cum_weights=self._weights, k=words))

    def _call(self) -> str:
        dice, call_id = self._dice, f"toolu_{self._fresh()}"
        prompt = "" if self.calls % CALLS_PER_TURN else self._line("user", {"content": f"Fix {self._text(12)}."})
        self.calls += 1
        path = f"/home/dev/shop/src/{dice.choice(self._words[:200])}.py"
        tools: dict[str, Row] = {
            "Read": {"file_path": path},
            "Edit": {"file_path": path, "old_string": self._text(20), "new_string": self._text(25)},
            "Bash": {"command": dice.choice(["pytest -q", "git diff", f"grep -rn {self._text(1)} src"])},
        }
        tool = dice.choice(list(tools))
        response = {
            "id": f"msg_{self._fresh()}",
            "model": "claude-sonnet-4-5-20250929",
            "content": [{"type": "tool_use", "id": call_id, "name": tool, "input": tools[tool]}],
            "stop_reason": "tool_use",
            "usage": {"input_tokens": 4, "cache_read_input_tokens": dice.randrange(150_000), "output_tokens": 90},
        }
        output = self._text(dice.choice(OUTPUT_WORDS))
        result = {"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": dice.random() < 0.05}
        return prompt + self._line("assistant", response) + self._line("user", {"content": [result]})

    def _line(self, role: str, message: Row) -> str:
        parent, self._parent = self._parent, self._fresh()
        self._seconds += 1
        record = {
            "parentUuid": parent,
            "isSidechain": False,
            "userType": "external",
            "cwd": "/home/dev/shop",
            "sessionId": self._session,
            "version": "2.1.39",
            "gitBranch": "main",
            "type": role,
            "message": {"role": role, **message},
            "uuid": self._parent,
            "timestamp": f"{datetime.fromtimestamp(self._seconds, UTC):%Y-%m-%dT%H:%M:%S}.000Z",
        }
        return json.dumps(record, separators=(",", ":")) + "\n"
