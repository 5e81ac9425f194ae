"""Measurements and judgements as sentences, tables and figures. Nothing here decides."""
