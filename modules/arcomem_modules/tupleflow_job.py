from collections.abc import Mapping
from pathlib import Path
from typing import Any

from arcomem import LocalProcess, Option
from arcomem.tupleflow import Job, verify


class TupleFlowJob(LocalProcess):
    """Runs a TupleFlow job file on the run's engine.

    Its other options become the job's properties. So does `output`, the folder that is
    published as the process's output.
    """

    options = {"job": Option(Path, help="The job file.")}
    takes_other_options = True
    resumes_itself = True

    @classmethod
    def check(cls, config: Mapping[str, Any]) -> None:
        verify(_job(config, "output"), inputs_exist=False)  # a dependency may write them

    def run(self) -> None:
        self.run_job(_job(self.config, self.output_location))


def _job(config: Mapping[str, Any], output: str) -> Job:
    properties = {key: value for key, value in config.items() if key != "job"}
    return Job.from_file(config["job"], {"output": output} | properties)
