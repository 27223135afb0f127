-- Few runs are in it, so a start finds those to recover without reading the others.
CREATE INDEX runs_unfinished ON runs (status) WHERE status != 'finished';
