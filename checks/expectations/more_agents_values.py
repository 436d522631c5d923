"""What an independent script counted in the corpus's `more-agents`, and where the product's definitions differ."""

from typing import NamedTuple


class Counts(NamedTuple):
    """None where the files cannot give the value. Tokens must then be unknown in the product too."""

    # With sub-agents, where the corpus counts those.
    sessions: int
    prompts: int
    model_calls: int | None
    tool_calls: int | None
    # The agent's own errors and the commands that exited with another code than 0.
    failed: int | None
    input: int | None
    output: int | None
    passed: int | None = None


COUNTED = {
    "copilot-cli/ingo-eichhorst__Irrlicht": Counts(11, 16, 32, 17, 3, 372_226, 10_965),
    "copilot-cli/WildChildForLife__lantern": Counts(2, 2, 4, 3, 2, 8_200, 1_409),
    "vscode-chat/git-ai-project__git-ai": Counts(2, 5, 9, 4, 0, None, None),
    "vscode-chat/siropkin__budi": Counts(1, 9, None, None, None, None, 1_005),
    "vscode-chat/peckjon__copilot-chat-to-markdown": Counts(1, 7, 22, 14, 0, None, None),
    "vscode-chat/martha-ketsela-mengistu__automation-auditor": Counts(1, 3, 49, 46, 9, None, None),
    "vscode-chat/tvonment__snaq-task": Counts(1, 5, 39, 42, 5, None, 29_938),
    "vscode-transcript/git-ai-project__git-ai": Counts(1, 1, 2, 2, 0, None, None),
    "cursor/git-ai-project__git-ai": Counts(1, 1, 10, 10, None, None, None),
    "cursor/zia-khan-dev__react-native-campaign-list": Counts(2, 6, 72, 121, None, None, None),
    "cursor-stream-json/multica-ai__multica": Counts(1, 1, 3, 3, 0, 53_630, 185),
    "cursor-vscdb/S2thend__cursor-history": Counts(1, 2, None, 2, 0, None, None),
    "cline/gmfstu__Online-Card-Architecture": Counts(2, 2, 83, 85, 0, 2_990_917, 53_558),
    "cline/Jeehunter__mcp-vscode-server": Counts(1, 4, 61, 55, 3, 3_322_890, 23_260),
    "cline-cli/cline__cline": Counts(1, 5, 16, 11, 0, 630_254, 4_395),
    "roo-code/Rosewood1985__ai-sports-edge": Counts(6, 10, 30, 30, 4, 678_694, 13_007),
    "pi/badlogic__pi-mono": Counts(1, 88, 453, 391, 19, 47_526_750, 83_156),
    "pi/codyborders__yinshi": Counts(2, 2, 145, 202, 32, 13_869_485, 40_757),
    "pi/ingo-eichhorst__Irrlicht": Counts(14, 27, 34, 7, 1, 233_358, 1_637),
    "openclaw/meridianlabs-ai__inspect_scout": Counts(2 + 22, 21, 151, 147, 3, 4_262_663, 68_430),
    "qwen-code/Haniaimraxn__TODO-LIST": Counts(3, 10, 127, 115, 4 + 7, 8_472_837, 51_895),
    "qwen-code/WildChildForLife__lantern": Counts(4, 4, 13, 9, 7, 26_650, 5_653),
    "kimi-cli/MoonshotAI__kimi-cli": Counts(1 + 1, 1, 67, 65, 0, 1_245_264, 11_094),
    "kimi-cli/MoonshotAI__kimi-code": Counts(4 + 1, 5, 17, 32, 1, 568_513, 4_849),
    "kimi-code/jazzyalex__agent-sessions": Counts(1 + 1, 8, 26, 21, 1, 732_999, 5_845),
    "openhands/OpenHands__benchmarks": Counts(3, 3, 68, 68, 1 + 21, None, None),
    "openhands/OpenHands__OpenHands": Counts(4, 4, 108, 108, 24 + 19, 1_933_646, 13_643),
    "openhands/OpenHands__OpenHands-CLI": Counts(3, 5, 11, 5, 0, None, None),
    "openhands/OpenHands__software-agent-sdk": Counts(1, 2, 3, 2, 0, 11_583, 94),
    "swe-agent/lgetter__swe-agent-trajectory-analysis": Counts(2, 2, 19, 19, None, 72_963, 2_992, passed=1),
    "swe-agent/SWE-agent__SWE-agent": Counts(3, 3, 22, 22, None, 182_614, 1_938),
    "swe-agent/UKGovernmentBEIS__inspect_ai": Counts(4, 4, 42, 42, None, 419_018, 4_484, passed=2),
    "inspect/starsimhub__scipy2026_starsim_ai": Counts(23, 23, 23, 0, 0, 10_836, 11_480, passed=11),
    "inspect/TransluceAI__docent": Counts(15, 15, 147, 121, 6, 395_844, 30_038, passed=9),
    "inspect/UKGovernmentBEIS__inspect_ai": Counts(3, 3, 8, 4, 0, 15_522, 483, passed=2),
    "goose/WildChildForLife__lantern": Counts(4, 4, 9, 8, 6, 18_450, 3_640),
    "amp/git-ai-project__git-ai": Counts(2, 2, 6, 6, 0, 92_788, 825),
    "droid/git-ai-project__git-ai": Counts(1, 1, 5, 5, 0, 49_239, 1_450),
}

# The agent of each folder, where that is not the folder's name.
AGENTS = {
    "vscode-chat": "copilot-chat",
    "vscode-transcript": "copilot-chat",
    "cursor-stream-json": "cursor",
    "cursor-vscdb": "cursor",
    "cline-cli": "cline",
}

# A folder, a field of `Counts`, what the product has more than was counted, and the definition that says why.
DIFFERENCES: list[tuple[str, str, int, str]] = [
    ("pi/badlogic__pi-mono", "model_calls", -14, "a request that ended with no content and no tokens is no response"),
    ("pi/badlogic__pi-mono", "failed", -2, "an aborted command is cancelled"),
    ("pi/badlogic__pi-mono", "failed", 1, "a piped command that printed only its own error has failed"),
    ("pi/codyborders__yinshi", "failed", -14, "a call is denied where the log shows that an extension stopped it"),
    ("qwen-code/Haniaimraxn__TODO-LIST", "failed", -1, "a command that Ctrl+C ended is cancelled"),
    ("pi/ingo-eichhorst__Irrlicht", "model_calls", -3, "a request with no content and no tokens is no response"),
    ("pi/ingo-eichhorst__Irrlicht", "prompts", -1, "a turn needs a response or an interrupt"),
    ("openclaw/meridianlabs-ai__inspect_scout", "sessions", 1, "a session's heartbeats are a helper of their own"),
    ("openclaw/meridianlabs-ai__inspect_scout", "prompts", -2, "a command that only shows something starts no turn"),
    ("openclaw/meridianlabs-ai__inspect_scout", "tool_calls", -5, "a poll is no call"),
    ("kimi-cli/MoonshotAI__kimi-code", "sessions", -1, "the log is cut before the sub-agent's first response"),
    ("kimi-cli/MoonshotAI__kimi-code", "model_calls", 2, "a response counts though the log is cut before its usage"),
    ("kimi-cli/MoonshotAI__kimi-code", "tool_calls", -1, "the log is cut within a call's arguments"),
    ("kimi-cli/MoonshotAI__kimi-code", "failed", -1, "a call that a hook stopped is denied"),
    ("kimi-code/jazzyalex__agent-sessions", "sessions", 1, "a compaction's request is a helper of its own"),
    ("kimi-code/jazzyalex__agent-sessions", "prompts", -2, "a turn needs a response or an interrupt"),
    ("copilot-cli/ingo-eichhorst__Irrlicht", "sessions", 5, "four sub-agents and a compaction's helper are sessions"),
    ("copilot-cli/ingo-eichhorst__Irrlicht", "prompts", -1, "a turn needs a response or an interrupt"),
    ("copilot-cli/ingo-eichhorst__Irrlicht", "model_calls", 1, "a compaction's request is a model call"),
    ("copilot-cli/ingo-eichhorst__Irrlicht", "input", 11_842, "a compaction's request counts, and is in no total"),
    ("copilot-cli/ingo-eichhorst__Irrlicht", "output", 1_075, "a compaction's request counts, and is in no total"),
    ("vscode-chat/peckjon__copilot-chat-to-markdown", "model_calls", -1, "a failed, empty round is no response"),
    ("vscode-chat/martha-ketsela-mengistu__automation-auditor", "model_calls", -1, "an empty round is no response"),
    ("vscode-chat/tvonment__snaq-task", "sessions", 3, "each sub-agent is a session"),
    ("vscode-chat/tvonment__snaq-task", "model_calls", 3, "a sub-agent's unlogged responses count as one"),
    ("vscode-chat/tvonment__snaq-task", "tool_calls", 5, "a sub-agent's commands count"),
    ("vscode-chat/tvonment__snaq-task", "failed", 1, "a sub-agent's commands count"),
    ("cursor-vscdb/S2thend__cursor-history", "prompts", -1, "a turn needs a response or an interrupt"),
    ("cline/Jeehunter__mcp-vscode-server", "tool_calls", 5, "answers and `load_mcp_documentation` are calls too"),
    ("roo-code/Rosewood1985__ai-sports-edge", "prompts", -3, "an answer or a refusal's reason is its call's result"),
    ("openhands/OpenHands__OpenHands", "tool_calls", 2, "a malformed reply is an invalid call"),
    ("openhands/OpenHands__OpenHands", "failed", 2, "a malformed reply is an invalid call"),
    ("inspect/TransluceAI__docent", "failed", 14, "9 tracebacks and 5 missing programs show that a command failed"),
    ("inspect/UKGovernmentBEIS__inspect_ai", "model_calls", -1, "a scorer's request is not the agent's"),
    ("inspect/UKGovernmentBEIS__inspect_ai", "input", -235, "a scorer's request is not the agent's"),
    ("inspect/UKGovernmentBEIS__inspect_ai", "output", -141, "a scorer's request is not the agent's"),
    ("qwen-code/Haniaimraxn__TODO-LIST", "sessions", -1, "a log of only slash commands is no session"),
    ("qwen-code/WildChildForLife__lantern", "sessions", 1, "the memory agent is a sub-agent, with its own session"),
]
