"""An offline grammatical error corrector for learner English."""
