"""Runs a batch's shares as Grid Engine jobs, wave by wave. With no batch, it only connects."""

import json
import os
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

import drmaa
from drmaa.errors import DrmaaException, ExitTimeoutException

from arcomem.engines.cluster.batch import Batch, Share
from arcomem.engines.cluster.launcher import interrupt_at_end_of_input

_ATTEMPTS = 3
_WAIT_SECONDS = 2  # an interruption is noticed only between waits
_CANCEL_SECONDS = 30


def launch(folder: str, waves: list[list[list[int]]]) -> None:
    with drmaa.Session() as session:
        try:
            interrupt_at_end_of_input()
            for wave in waves:
                _run_wave(session, folder, [Share(*share) for share in wave])
        except BaseException:
            with suppress(DrmaaException):
                session.control(session.JOB_IDS_SESSION_ALL, drmaa.JobControlAction.TERMINATE)
                session.synchronize([session.JOB_IDS_SESSION_ALL], _CANCEL_SECONDS, True)
            raise


def _run_wave(session: drmaa.Session, folder: str, shares: list[Share]) -> None:
    """Runs each share to its end, submitting it again if it is killed."""
    running = {_submit(session, folder, share): share for share in shares}
    failures: Counter[Share] = Counter()
    while running:
        try:
            ending = session.wait(session.JOB_IDS_SESSION_ANY, _WAIT_SECONDS)
        except ExitTimeoutException:
            for job in running:  # one that its node could not start would stay queued for ever
                if session.jobStatus(job) == drmaa.JobState.FAILED:
                    with suppress(DrmaaException):
                        session.control(job, drmaa.JobControlAction.TERMINATE)
            continue
        share = running.pop(ending.jobId)
        if ending.wasAborted or not ending.hasExited or ending.exitStatus:
            failures[share] += 1
            if failures[share] == _ATTEMPTS:
                log = _log(folder, share)
                said = log.read_text(errors="replace") if log.exists() else ""
                sys.exit(
                    f"{said}Grid Engine's job {ending.jobId} was the last of {_ATTEMPTS} to fail."
                )
            running[_submit(session, folder, share)] = share


def _submit(session: drmaa.Session, folder: str, share: Share) -> str:
    with session.createJobTemplate() as template:
        template.jobName = "arcomem"
        template.remoteCommand = sys.executable
        template.args = ["-P", "-m", Batch.__module__, folder, *map(str, share)]
        template.jobEnvironment = {"PYTHONPATH": os.environ["PYTHONPATH"]}
        template.workingDirectory = os.getcwd()
        template.outputPath, template.joinFiles = f":{_log(folder, share)}", True
        return session.runJob(template)


def _log(folder: str, share: Share) -> Path:
    return Path(folder, f"log-{share.start}")


if __name__ == "__main__":
    try:
        launch(*json.loads(sys.argv[1]))
    except DrmaaException as error:
        sys.exit(str(error))
