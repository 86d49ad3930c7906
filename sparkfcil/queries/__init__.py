"""The query language: questions that name items, answered by a search among those items alone."""
