"""Results on storage: schemas, the manifest, writing, publishing and loading."""
