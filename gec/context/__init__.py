"""A small recurrent network that reads the whole sentence and scores each option."""
