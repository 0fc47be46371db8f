"""Studies: their design, enrolment, visits and rehearsal."""
