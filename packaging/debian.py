"""The Debian package. It is written without dpkg, since the system with the old glibc that builds it has none."""

import hashlib
import math

from checkout import PACKAGING, ROOT
from contents import Executable, Files, Release, below
from licences import RULE
from platforms import linux_needs

DOC = "usr/share/doc/tracewheel"
COMPLETIONS = {
    "bash": "usr/share/bash-completion/completions/tracewheel",
    "zsh": "usr/share/zsh/vendor-completions/_tracewheel",
    "fish": "usr/share/fish/vendor_completions.d/tracewheel.fish",
}
OF_SERVICE = {
    "usr/lib/systemd/system/tracewheel.service": "tracewheel.service",
    "usr/lib/sysusers.d/tracewheel.conf": "sysusers.conf",
}
SCRIPTS = ("postinst", "prerm", "postrm")


def build(release: Release) -> Files:
    """Nothing, for a platform that Debian lacks."""
    if not (processor := release.platform.debian_processor):
        return {}
    data = {
        **below("usr/bin", release.program()),
        **below(DOC, {**release.manual(), "copyright": _copyright(release)}),
        **release.completions(COMPLETIONS),
        **{path: (PACKAGING / "dpkg" / name).read_bytes() for path, name in OF_SERVICE.items()},
    }
    sums = [f"{hashlib.md5(content, usedforsecurity=False).hexdigest()}  {path}\n" for path, content in data.items()]
    control = {
        "control": _control(release, processor, data).encode(),
        "md5sums": "".join(sums).encode(),
        **{name: Executable((PACKAGING / "dpkg" / name).read_bytes()) for name in SCRIPTS},
    }
    members = {
        "debian-binary": b"2.0\n",
        "control.tar.gz": release.tarred(control, "./"),
        "data.tar.gz": release.tarred(data, "./"),
    }
    return {f"tracewheel_{release.version}_{processor}.deb": _ar(members, release.time)}


def _control(release: Release, processor: str, data: Files) -> str:
    needs = linux_needs(release.binary)
    libc = f"libc6 (>= {'.'.join(map(str, needs.glibc))})"
    fields = {
        "Package": "tracewheel",
        # A tilde sorts before the release that it leads up to.
        "Version": release.version.replace("-", "~"),
        "Architecture": processor,
        "Maintainer": "The Tracewheel authors",
        "Installed-Size": sum(math.ceil(len(content) / 1024) for content in data.values()),
        # The library's package had the second name until Debian 10.
        "Depends": f"{libc}, libgcc-s1 | libgcc1" if needs.has_libgcc else libc,
        "Recommends": "ca-certificates, git",
        "Section": "devel",
        "Priority": "optional",
        "Description": f"{release.description}\n It has a systemd unit for a team's server, which is not enabled.",
    }
    return "".join(f"{name}: {value}\n" for name, value in fields.items())


def _copyright(release: Release) -> bytes:
    """All the licences in one file, since small images drop every other in that folder."""
    own = f"Tracewheel, by its authors, is under {release.licence}.\n\n".encode() + (ROOT / "LICENSE").read_bytes()
    others = [f"{path}\n\n".encode() + text for path, text in release.third_party.items()]
    return RULE.encode().join([own, *others])


def _ar(members: Files, time: int) -> bytes:
    """Each header has a name, time, owner, group, mode and size, and starts at an even place."""
    parts = [b"!<arch>\n"]
    for name, content in members.items():
        header = f"{name:<16}{time:<12}{0:<6}{0:<6}{100644:<8}{len(content):<10}`\n"
        parts += [header.encode(), content, b"\n" * (len(content) % 2)]
    return b"".join(parts)
