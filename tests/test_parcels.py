import numpy as np
import pyarrow as pa
import pytest
from pyspark.sql import functions as F

from sparkfcil.executors import deal, partition_keys
from sparkfcil.parcels import Parcel, packed, unpacked


@pytest.mark.parametrize("shuffled", [False, True])
def test_parcels_survive_any_order_and_batching_of_their_pieces(shuffled):
    parcels = [
        Parcel(kind, pa.record_batch({"n": np.arange(size)})) for kind, size in enumerate([0, 5, 700_000])
    ]
    pieces = pa.Table.from_batches(packed(iter(parcels))).combine_chunks()
    if shuffled:
        pieces = pieces.take(np.random.default_rng(0).permutation(len(pieces)))
    assert sorted(unpacked(iter(pieces.to_batches(100))), key=lambda parcel: parcel.kind) == parcels


@pytest.mark.parametrize("partitions", [2, 16, 37])
def test_each_key_is_dealt_to_its_own_partition(spark, partitions):
    keys = partition_keys(partitions).tolist()
    dealt = deal(spark.createDataFrame([(key,) for key in keys], "key int"), partitions)
    assert dict(dealt.select("key", F.spark_partition_id()).collect()) == {k: i for i, k in enumerate(keys)}
