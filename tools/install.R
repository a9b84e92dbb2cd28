# Installs the package in the working directory, after any of the packages that it names in these
# DESCRIPTION fields which are absent or too old.
install_longsynth <- function(fields = "Imports") {
  if (file.access(.libPaths()[1], 2) != 0) {
    own <- strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep, fixed = TRUE)[[1]][1]
    dir.create(own, recursive = TRUE, showWarnings = FALSE)
    .libPaths(c(own, .libPaths()))
  }
  lacking <- lacking_packages(fields)
  if (length(lacking)) {
    if ("@CRAN@" %in% getOption("repos")) {
      utils::chooseCRANmirror(ind = 1, local.only = TRUE)
    }
    # testthat needs fs, which needs the system's libuv headers unless cmake can build its own.
    if (nzchar(Sys.which("cmake"))) {
      Sys.setenv(USE_BUNDLED_LIBUV = "1")
    }
    utils::install.packages(lacking, Ncpus = 2)
    lacking <- lacking_packages(fields)
    if (length(lacking)) stop("Could not install: ", toString(lacking), call. = FALSE)
  }
  arguments <- c("CMD", "INSTALL", "--preclean", "--clean", "-l", shQuote(.libPaths()[1]), ".")
  if (system2(file.path(R.home("bin"), "R"), arguments) != 0) {
    stop("Could not install longsynth.", call. = FALSE)
  }
}

lacking_packages <- function(fields) {
  entries <- trimws(unlist(strsplit(read.dcf("DESCRIPTION", fields), ",")))
  names <- sub("[ (].*", "", entries)
  least <- ifelse(grepl(">=", entries), gsub(".*>= *|\\)", "", entries), "0.0")
  is_usable <- function(name, version) {
    nzchar(system.file(package = name)) && utils::packageVersion(name) >= version
  }
  names[!mapply(is_usable, names, least)]
}
