"""`FPGrowth` and `FPGrowthModel` as in `pyspark.ml.fpm`, answered from the lattice.

The names and parameters are MLlib's, so that a user switches by changing an import.
"""

from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePath
from typing import Any, Self

import pandas as pd
import pyarrow as pa
from pyspark.ml import Estimator, Model
from pyspark.ml.fpm import _FPGrowthParams
from pyspark.ml.util import (
    DefaultParamsReadable,
    DefaultParamsReader,
    DefaultParamsWritable,
    DefaultParamsWriter,
    MLReadable,
    MLReader,
    MLWritable,
    MLWriter,
)
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_type

from sparkfcil.baskets import Tally, block_from_lists
from sparkfcil.errors import InputError
from sparkfcil.lattice import Lattice, load, mine
from sparkfcil.questions.columns import items_column
from sparkfcil.questions.recommending import rule_index
from sparkfcil.questions.rule_index import RuleIndex
from sparkfcil.results.hadoop import Hadoop
from sparkfcil.results.schemas import items_of
from sparkfcil.results.stored import is_result

__all__ = ["FPGrowth", "FPGrowthModel"]


class _SharedSetters(_FPGrowthParams):
    def setItemsCol(self, value: str) -> Self:
        return self._set(itemsCol=value)

    def setMinConfidence(self, value: float) -> Self:
        return self._set(minConfidence=value)

    def setPredictionCol(self, value: str) -> Self:
        return self._set(predictionCol=value)


class FPGrowth(
    Estimator["FPGrowthModel"], _SharedSetters, DefaultParamsReadable["FPGrowth"], DefaultParamsWritable
):
    """Takes `minSupport` (0.3), `minConfidence` (0.8), `itemsCol`, `predictionCol` and `numPartitions`.

    Thresholds are exact. `numPartitions` has no effect, because the planner divides the work.
    """

    def __init__(self, **params: Any) -> None:
        super().__init__()
        self.setParams(**params)

    def setParams(self, **params: Any) -> Self:
        if unknown := [name for name in params if not self.hasParam(name)]:
            raise TypeError(f"FPGrowth has no parameter {unknown[0]!r}.")
        return self._set(**{name: value for name, value in params.items() if value is not None})

    def setMinSupport(self, value: float) -> Self:
        return self._set(minSupport=value)

    def setNumPartitions(self, value: int) -> Self:
        return self._set(numPartitions=value)

    def _fit(self, dataset: DataFrame) -> "FPGrowthModel":
        support = self.getMinSupport()
        for name, share in (("minSupport", support), ("minConfidence", self.getMinConfidence())):
            if not 0 <= share <= 1:
                raise InputError(f"{name} must be from 0 to 1, not {share}.")
        baskets = dataset.select(items_column(dataset, self.getItemsCol())[0].alias("items"))
        lattice = mine(baskets, min_support=support) if support else mine(baskets, min_count=1)
        return self._copyValues(FPGrowthModel(lattice)._resetUid(self.uid))


class _Rules:
    """The one-consequent rules at one confidence."""

    def __init__(self, lattice: Lattice, confidence: float) -> None:
        self.confidence = confidence
        self.frame = lattice.rules(min_confidence=confidence, basis="all", max_consequent=1)

    @cached_property
    def index(self) -> RuleIndex:
        return rule_index(self.frame, "confidence")


class FPGrowthModel(Model, _SharedSetters, MLReadable["FPGrowthModel"], MLWritable):
    """`lattice` is what was mined. Spark keeps it until `lattice.unpersist()`."""

    def __init__(self, lattice: Lattice) -> None:
        super().__init__()
        self.lattice = lattice
        self._itemsets: DataFrame | None = None
        self._latest_rules: _Rules | None = None

    @property  # Params would evaluate a cached_property while it looks for parameters
    def freqItemsets(self) -> DataFrame:
        """`items` and `freq`."""
        if self._itemsets is None:
            self._itemsets = self.lattice.itemsets().select("items", "freq")
        return self._itemsets

    @property
    def associationRules(self) -> DataFrame:
        """`antecedent`, a `consequent` of one item, `confidence`, `lift` and `support`."""
        return self._rules().frame.select("antecedent", "consequent", "confidence", "lift", "support")

    def _rules(self) -> _Rules:
        if self._latest_rules is None or self._latest_rules.confidence != self.getMinConfidence():
            self._latest_rules = _Rules(self.lattice, self.getMinConfidence())
        return self._latest_rules

    def _transform(self, dataset: DataFrame) -> DataFrame:
        """Adds every item that a rule offers and the basket lacks, the most confident first."""
        baskets, item_type = items_column(dataset, self.getItemsCol())
        if self.getPredictionCol() in dataset.columns:
            raise InputError(f"The column {self.getPredictionCol()!r} already exists. Set predictionCol.")
        index, lists = self._rules().index, items_of(item_type)

        def predict(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
            for batch in batches:
                block = block_from_lists(pa.array(batch, lists), Tally())
                runs = [
                    pa.ListArray.from_arrays(ends, index.items_of(o))
                    for ends, o in index.offers_for(block, None)
                ]
                yield pa.chunked_array(runs, pa.list_(index.labels.type)).to_pandas()

        # pandas would turn integers into floats beside a null.
        present = F.coalesce(F.array_compact(baskets), F.array())
        predicted = F.pandas_udf(predict, from_arrow_type(items_of(index.labels.type)))(present)  # type: ignore[call-overload]
        if index.labels.type != item_type:
            predicted = predicted.cast(from_arrow_type(lists))
        return dataset.withColumn(self.getPredictionCol(), predicted)

    def write(self) -> MLWriter:
        return _ModelWriter(self)

    @classmethod
    def read(cls) -> MLReader["FPGrowthModel"]:
        return _ModelReader()


class _ModelWriter(MLWriter):
    """A saved model is MLlib's `metadata` beside a stored `lattice`."""

    def __init__(self, model: FPGrowthModel) -> None:
        super().__init__()
        self._model = model

    def save(self, path: str) -> None:
        store, folder = Hadoop(self.sparkSession).locate(path)
        if store.exists(folder) and not self.shouldOverwrite:
            raise InputError(f"{path} already exists. Replace it with write().overwrite().save(path).")
        if not is_result(self.sparkSession, f"{path}/lattice"):
            return super().save(path)
        # MLlib deletes the old model first, although this one may be reading from it.
        if self._model.lattice.path != store.uri(f"{folder}/lattice"):
            self._model.lattice.write(f"{path}/lattice", overwrite=True)
        store.remove(f"{folder}/metadata")
        DefaultParamsWriter.saveMetadata(self._model, path, self.sc)

    def saveImpl(self, path: str) -> None:
        self._model.lattice.write(f"{path}/lattice")
        DefaultParamsWriter.saveMetadata(self._model, path, self.sc)


class _ModelReader(MLReader[FPGrowthModel]):
    def load(self, path: str) -> FPGrowthModel:
        metadata = DefaultParamsReader.loadMetadata(path, self.sc)
        if metadata["class"] != f"{__name__}.{FPGrowthModel.__name__}":
            raise InputError(f"{path} holds a {metadata['class']}. Fit and save a sparkfcil.ml model.")
        lattice = load(self.sparkSession, f"{path}/lattice")
        if PurePath(path).parent.name == "stages":
            # Saving a PipelineModel over itself deletes these files before this stage is asked to write.
            tables = {name: lattice.table(name).localCheckpoint() for name in lattice.rows}
            lattice = Lattice(lattice.spark, lattice.manifest, tables.__getitem__)
        model = FPGrowthModel(lattice)._resetUid(metadata["uid"])
        DefaultParamsReader.getAndSetParams(model, metadata)
        return model
