"""An mrjob job that does nothing, in a map and a reduce phase."""

from mrjob.job import MRJob


class Empty(MRJob):
    def mapper(self, _, line):
        return ()

    def reducer(self, key, values):
        return ()


if __name__ == "__main__":
    Empty.run()
