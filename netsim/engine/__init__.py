"""Running a model on arrays: the tape, the stepper and the exact solvers."""
