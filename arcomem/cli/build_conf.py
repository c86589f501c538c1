"""`arcomem build-conf`, which is also `build_conf.sh`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from arcomem.cli.options import add_hbase
from arcomem.common.errors import UsageError

_STORE_PARAMETERS = {
    "url": "the repository's URL, or H2RDF's Thrift address",
    "user": "H2RDF's user",
    "table": "H2RDF's table",
    "filename": "the file that sesameMemory writes; default: stdout",
}


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("modules", nargs="*", metavar="MODULE", help="a module, or `default` for the main job")
    add("--all", action="store_true", help="every installed module that has a template")
    add(
        "--templates",
        type=Path,
        action="append",
        default=[],
        metavar="DIR",
        help="a folder of your own templates",
    )
    add("--set", action="append", default=[], metavar="ID.KEY=VALUE", help="set a module's option")
    add("--output", metavar="DIR", help="a folder or hdfs:// URL; default: WORKSPACE/output")
    add("--table", metavar="NAME", help="the crawl's table; default: warc_contents")
    add_hbase(parser)
    add(
        "--store",
        choices=["sesameMemory", "sesameRemote", "H2RDF"],
        help="the triple store; default: the workspace's",
    )
    for name, description in _STORE_PARAMETERS.items():
        add(f"--store-{name}", metavar=name.upper(), help=description)


def execute(args: Namespace) -> None:
    from arcomem.config.assembly import assemble
    from arcomem.config.templates import Templates
    from arcomem.process.registry import registered

    templates = Templates(args.templates)
    installed = [name for name in registered() if name in templates.paths]
    if not (names := [*(installed if args.all else []), *args.modules]):
        raise UsageError(
            f"name some modules, or give --all. Templates: {', '.join(templates.paths)}."
        )
    parameters = {name: getattr(args, f"store_{name}") for name in _STORE_PARAMETERS}
    configuration = assemble(
        templates.gather(names),
        table=args.table,
        hbase=args.hbase,
        output=args.output,
        store=args.store,
        store_parameters={name: value for name, value in parameters.items() if value is not None},
        options=args.set,
    )
    sys.stdout.buffer.write(configuration)
