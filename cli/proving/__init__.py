"""What `odsgen prove` does around `compiler/proofs/`.

`sources` turns paths into generated modules, in a form that another process can load. `jobs`
lists their claims and settles each, from the cache or in a worker. `report` words the verdicts.
"""
