"""TupleFlow: stages of Python steps, joined by sorted streams of tuples, on any engine."""

from arcomem.tupleflow.executor import JobFailed, JobResult, run_job
from arcomem.tupleflow.job import Job
from arcomem.tupleflow.model import Input, Multi, Output, sort, step
from arcomem.tupleflow.parameters import (
    ClassName,
    InputPath,
    OutputPath,
    Parameter,
    SideInput,
    SideOutput,
)
from arcomem.tupleflow.steps import Processor, Source, StandardStep
from arcomem.tupleflow.types import Float32, Int32, schema_of, tuple_type
from arcomem.tupleflow.verification import verify

__all__ = [
    "ClassName",
    "Float32",
    "Input",
    "InputPath",
    "Int32",
    "Job",
    "JobFailed",
    "JobResult",
    "Multi",
    "Output",
    "OutputPath",
    "Parameter",
    "Processor",
    "SideInput",
    "SideOutput",
    "Source",
    "StandardStep",
    "run_job",
    "schema_of",
    "sort",
    "step",
    "tuple_type",
    "verify",
]
