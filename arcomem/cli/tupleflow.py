"""`arcomem tupleflow`."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import TYPE_CHECKING

from arcomem.cli.options import add_workers
from arcomem.common.tabulate import tabulate
from arcomem.engines import ENGINES, JvmArgs, create_engine

if TYPE_CHECKING:
    from arcomem.tupleflow import Job
    from arcomem.tupleflow.plan import Plan


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("engine", choices=ENGINES, help="where the stages run")
    parser.add_argument("job", metavar="JOB.xml")
    parser.add_argument(
        "folder", metavar="TMPDIR", help="for tuples, marks and logs; a run here resumes the last"
    )
    parser.add_argument(
        "-p",
        "--property",
        type=_assignment,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="set a property, in place of the file's value",
    )
    parser.add_argument("--dry-run", action="store_true", help="verify, and print the stage graph")
    parser.add_argument(
        "--jvm-args",
        default="",
        metavar="ARGS",
        help="as a process's jvmArgs: --jvm-args=-Xmx2G gives each instance 2 GB",
    )
    add_workers(parser)


def execute(args: Namespace) -> None:
    jvm = JvmArgs.parse(args.jvm_args)
    if args.dry_run:
        print(_verified(args)[1])
        return
    with create_engine(args.engine, args.workers) as engine:
        engine.warm("arcomem.tupleflow.instance")  # the workers start while the job is verified
        from arcomem.tupleflow import run_job

        job, plan = _verified(args)
        engine.check()
        result = run_job(job, engine, args.folder, jvm)
    rows = [(id, result.ran.get(id, 0), result.reused.get(id, 0)) for id in plan.stages]
    print(tabulate(["stage", "ran", "reused"], rows), file=sys.stderr)
    if result.counters:
        print(f"\n{tabulate(['counter', 'total'], result.counters.items())}", file=sys.stderr)


def _verified(args: Namespace) -> tuple["Job", "Plan"]:
    from arcomem.tupleflow import Job
    from arcomem.tupleflow.verification import check_inputs_apart, verify

    job = Job.from_file(args.job, dict(args.property))
    plan = verify(job)
    check_inputs_apart(plan, args.folder)
    return job, plan


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise ArgumentTypeError(f"expected NAME=VALUE, not '{text}'")
    return name, value
