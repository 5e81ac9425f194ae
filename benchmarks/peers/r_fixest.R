# Only the fit of the benchmark's panel, by fixest on every core. Usage: Rscript r_fixest.R FILE
library(fixest)
table <- data.table::fread(commandArgs(trailingOnly = TRUE), nThread = parallel::detectCores())
print(feols(y ~ x.[1:5] | worker + firm + year, table, cluster = "firm", nthreads = 0))
