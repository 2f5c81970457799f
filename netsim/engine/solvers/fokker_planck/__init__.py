"""First-passage densities under a drift, bounds and noise that change with time.

The density of the evidence obeys the Fokker-Planck equation, and what flows out at a bound is the
density of that response's time. Start reading at `marching`, which calls the rest:

    drive         the model's formulas, looked up within a step
    step_size     how long a step may be
    intervals     bounds on those formulas between the looks, so that no spike is missed
    modes         how many polynomials the density needs
    galerkin      one step of the density
    free_path     the process with no bounds: when it first meets one, and whether it never will
    leading_edge  the outflow where it is too small for the polynomials to show

A break is a time at which a formula may jump or bend, and a knot is the end of a step.

Eight processes are solved at once, one in each lane, and none affects another's answer.
"""
