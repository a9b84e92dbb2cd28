# Installs longsynth and runs its main job. Run from the project's root.
source("tools/install.R")
install_longsynth()
source(system.file("examples", "pbcseq.R", package = "longsynth"), print.eval = TRUE)
