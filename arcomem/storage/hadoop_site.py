"""Where the user's Hadoop cluster is, according to its own site files."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from arcomem.common.xml import parse_xml, text_of

# Carries the settings to tasks, whose nodes need not have a Hadoop client.
SITE_VARIABLE = "ARCOMEM_HADOOP_SITE"

_FILES = ("core-site.xml", "hdfs-site.xml", "yarn-site.xml", "mapred-site.xml")
_WANTED = re.compile(
    r"fs\.default.*|mapreduce\.framework\.name|(dfs|yarn)\.(http\.policy|namenode\.https?-address.*"
    r"|resourcemanager\.(hostname|ha\.rm-ids|webapp(\.https)?\.address).*)"
)
_REFERENCE = re.compile(r"\$\{(env\.)?([^}]+)\}")


@cache
def site() -> dict[str, str]:
    """The settings that name the cluster's services. There are none without Hadoop."""
    if SITE_VARIABLE in os.environ:
        return json.loads(os.environ[SITE_VARIABLE])
    settings = {
        text_of(name): text_of(value)
        for file in _site_files()
        for entry in parse_xml(file).iter("property")
        for name, value in zip(entry.findall("name"), entry.findall("value"), strict=False)
    }

    def resolve(reference: re.Match[str]) -> str:
        return (os.environ if reference[1] else settings).get(reference[2], reference[0])

    wanted = filter(_WANTED.fullmatch, settings)
    return {key: _REFERENCE.sub(resolve, settings[key]) for key in wanted}


def default_filesystem() -> str:
    return site().get("fs.defaultFS", site().get("fs.default.name", "file:///"))


def namenode_urls(authority: str) -> list[str]:
    """The web addresses behind `hdfs://authority`: several if it is a replicated name service."""
    scheme, port = ("https", 9871) if _is_secure("dfs") else ("http", 9870)
    key = f"dfs.namenode.{scheme}-address"
    members = [
        f"{scheme}://{address}"
        for name, address in site().items()
        if f"{name}.".startswith(f"{key}.{authority}.")
    ]
    port = urlsplit(f"//{site().get(key, '')}").port or port
    return members or [f"{scheme}://{re.sub(r':[0-9]+$', '', authority)}:{port}"]


def resource_manager_urls() -> list[str]:
    scheme, key, port = ("http", "webapp.address", 8088)
    if _is_secure("yarn"):
        scheme, key, port = ("https", "webapp.https.address", 8090)

    def setting(name: str, default: str = "") -> str:
        return site().get(f"yarn.resourcemanager.{name}", default)

    suffixes = [f".{name}" for name in setting("ha.rm-ids").replace(",", " ").split()] or [""]
    hosts = {suffix: setting(f"hostname{suffix}", "localhost") for suffix in suffixes}
    return [f"{scheme}://{setting(key + end, f'{host}:{port}')}" for end, host in hosts.items()]


def _is_secure(service: str) -> bool:
    return site().get(f"{service}.http.policy") == "HTTPS_ONLY"


def _site_files() -> Iterator[Path]:
    """Each file as Hadoop finds it: the first on its class path."""
    folders = os.environ.get("HADOOP_CONF_DIR", "")
    if not folders and shutil.which("hadoop"):
        folders = subprocess.run(["hadoop", "classpath"], capture_output=True, text=True).stdout
    for name in _FILES:
        files = [Path(folder, name) for folder in folders.strip().split(os.pathsep) if folder]
        yield from [file for file in files if file.is_file()][:1]
