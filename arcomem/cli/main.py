"""The `arcomem` and `offline-runner` programs."""

import argparse
import gc
import io
import os
import signal
import sys
from importlib import import_module
from typing import NoReturn

from arcomem import __version__
from arcomem.common.errors import ArcomemError, UsageError, suggest

COMMANDS = {
    "run": "Run the processes of a configuration in dependency order.",
    "status": "Show the record of the latest run.",
    "ingest": "Catalogue archives in a table.",
    "list": "List the captures in a table.",
    "cat": "Print the decoded body of a capture.",
    "sparql": "Query the knowledge base.",
    "index": "Build a search index.",
    "search": "Search an index.",
    "batch-search": "Run a file of queries, and print a TREC run.",
    "eval": "Score runs against relevance judgments.",
    "serve": "Search and query in the browser, and over REST.",
    "modules": "List the available modules and their options.",
    "build-conf": "Assemble a configuration from module templates.",
    "new-module": "Write a new module, with its template and a test.",
    "tupleflow": "Run a TupleFlow job file.",
    "make-type": "Write a TupleFlow tuple type.",
    "check": "Verify an index, an output, a workspace or an archive.",
}


def main() -> NoReturn:
    listing = "\n".join(f"  {name:<14}{summary}" for name, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="arcomem",
        usage="arcomem COMMAND [ARGUMENT ...]",
        description=f"Offline processing for web archives.\n\ncommands:\n{listing}",
        epilog="`arcomem COMMAND --help` describes a command.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"arcomem {__version__}")
    parser.add_argument("command", nargs="?", help=argparse.SUPPRESS)
    command = parser.parse_args(sys.argv[1:2]).command
    if command is None:
        parser.exit(UsageError.exit_status, parser.format_help())
    if command not in COMMANDS:
        parser.error(f"there is no command '{command}'.{suggest(command, COMMANDS)}")
    _run(command, f"arcomem {command}", sys.argv[2:])


def offline_runner() -> NoReturn:
    _run("run", "offline-runner", sys.argv[1:])


def _run(command: str, program: str, arguments: list[str]) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clear up as for Ctrl-C
    # Threads for linear algebra take longer to start than any command would gain from them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(20_000)  # or importing libraries would set off hundreds of collections
    if isinstance(sys.stdout, io.TextIOWrapper):  # crawls hold characters that terminals lack
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        module = import_module(f"arcomem.cli.{command.replace('-', '_')}")
        parser = argparse.ArgumentParser(prog=program, description=COMMANDS[command])
        module.configure(parser)
        status = module.execute(parser.parse_intermixed_args(arguments)) or 0
        sys.stdout.flush()
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 128 + signal.SIGPIPE
    except ArcomemError as error:
        print(f"{program}: {error}", file=sys.stderr)
        status = error.exit_status
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"{program}: {place}{error.strerror or error}", file=sys.stderr)
        status = ArcomemError.exit_status
    except KeyboardInterrupt:
        print(f"{program}: interrupted", file=sys.stderr)
        status = 128 + signal.SIGINT
    gc.freeze()  # spares the interpreter a walk over every library's objects as it exits
    sys.exit(status)
