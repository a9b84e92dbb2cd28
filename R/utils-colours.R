# The colours of every plot. The first two stay apart under the common kinds of colour blindness.
ink <- list(blue = "#1b5e8c", red = "#b5481c", pale = "#b5d0e3")
