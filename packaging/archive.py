"""The plain archive. Its name and its one folder are among those that `cargo binstall` tries by default."""

from contents import Files, Release, below

COMPLETIONS = {
    "bash": "completions/tracewheel.bash",
    "zsh": "completions/_tracewheel",
    "fish": "completions/tracewheel.fish",
    "powershell": "completions/tracewheel.ps1",
}


def build(release: Release) -> Files:
    name = f"tracewheel-{release.version}-{release.target}"
    parts = {**release.program(), **release.licences(), **release.manual(), **release.completions(COMPLETIONS)}
    if release.platform.system == "win32":
        return {f"{name}.zip": release.zipped(below(name, parts))}
    return {f"{name}.tar.gz": release.tarred(below(name, parts))}
