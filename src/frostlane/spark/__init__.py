"""Item kNN, user kNN and Slope One on Apache Spark, with the same kernels and results as on one machine."""

from importlib.util import find_spec

from frostlane.errors import InputError

if not all(map(find_spec, ("pyspark", "pyarrow", "pandas"))):
    raise InputError('Spark is not installed. It needs Java 17 or later and, in the checkout: pip install ".[spark]"')

from frostlane.spark.files import read_ratings, write_frame
from frostlane.spark.model import SparkModel
from frostlane.spark.ratings import SparkRatings
from frostlane.spark.session import connect

__all__ = ["SparkModel", "SparkRatings", "connect", "read_ratings", "write_frame"]
