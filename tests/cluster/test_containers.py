"""What a task finds around it on YARN."""

import os

import pytest

from tests.projects import process

pytestmark = pytest.mark.cluster

MODULE = """
import json, subprocess, sys, urllib.request
import arcomem, numpy

class Look(StandardProcess):
    def mapper(self, resource):
        if resource.title == "0":
            env = os.environ
            node = f"http://{env['NM_HOST']}:{env['NM_HTTP_PORT']}/ws/v1/node"
            reply = urllib.request.urlopen(f"{node}/containers/{env['CONTAINER_ID']}")
            yield "container", json.load(reply)["container"]["totalMemoryNeededMB"]
            yield "colour", env.get("my_colour")
            yield "jvm", subprocess.getoutput(f"ps -ww -o args= -p {jvm()}").split()
            yield "code", [__file__, arcomem.__file__, numpy.__file__]

def jvm(pid=os.getpid()):
    name, parent = subprocess.getoutput(f"ps -o comm=,ppid= -p {pid}").split()
    return pid if name == "java" else jvm(parent)
"""


def test_each_module_has_its_own_settings_and_container_size(project):
    project.code(MODULE)
    settings = {
        "small": '-Dmapred.child.java.opts="-Xmx256M" -Dmy.colour="dark red"',
        "large": "-Xmx2g -Xss2m",
    }
    project.configure(
        *(
            process(id, "mine.Look", table=project.crawl, output=id, jvmArgs=arguments)
            for id, arguments in settings.items()
        )
    )
    project.run_on("hadoop")
    small, large = (dict(project.output(id)) for id in settings)
    assert (small["container"], large["container"]) == (1024 + 256, 1024 + 2048)
    assert (small["colour"], large["colour"]) == ("dark red", None)
    assert "-Xmx256M" in small["jvm"] and "-Xss2m" not in small["jvm"]
    assert {"-Xmx2g", "-Xss2m"} <= {*large["jvm"]}
    assert all(file.startswith(os.environ["ARCOMEM_NODE_CACHE"]) for file in small["code"])
