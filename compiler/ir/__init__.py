"""Reading, checking, tidying and printing IR, whichever dialects it is made of."""
