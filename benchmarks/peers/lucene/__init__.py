"""Lucene from Maven Central. It needs Maven, and a JDK of version 21 or later in /usr/lib/jvm."""

import re
import subprocess
from pathlib import Path

SOURCES = Path(__file__).parent


def build_lucene(scratch: Path) -> list[object]:
    """Compiles the classes here, and returns the command to which one's name is to be added."""
    classes, jars = scratch / "lucene-classes", scratch / "lucene-jars"
    fetch = ["dependency:build-classpath", f"-Dmdep.outputFile={jars}"]
    subprocess.run(["mvn", "-q", "-B", "-f", SOURCES / "pom.xml", *fetch], check=True, stdout=2)
    tools = max(Path("/usr/lib/jvm").glob("*/release"), key=_java_version).with_name("bin")
    sources = SOURCES.glob("*.java")
    subprocess.run([tools / "javac", "-cp", jars.read_text(), "-d", classes, *sources], check=True)
    advised = ["--add-modules=jdk.incubator.vector", "--enable-native-access=ALL-UNNAMED"]
    return [tools / "java", *advised, "-XX:+UseParallelGC", "-cp", f"{classes}:{jars.read_text()}"]


def _java_version(release: Path) -> int:
    return int(re.search(r'JAVA_VERSION="(\d+)', release.read_text())[1])
