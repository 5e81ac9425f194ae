# Run it in this folder: Rscript make.R [--check]
source("../common.R")

# Every column is a predictor, unless the formula says otherwise.
plain <- function(name, formula, ...) case(name, results_of(lm(formula, read_case(name, ...))))
plain("decimal-comma", Masse ~ ., sep = ";", dec = ",", fileEncoding = "UTF-8-BOM")
plain("dollar-labels", `Revenue ($)` ~ .)
plain("long-names-pdf", repairs ~ .)
plain("na-as-level", orders ~ ., na.strings = "")
plain("na-as-missing", units ~ .)
plain("none-as-level", crop ~ .)
plain("yaml-no-column", ozone ~ .)

staff <- read_binary("stata-value-labels/data.dta")
staff$tenure <- as.numeric(sub("new starter", "0", staff$tenure))
case("stata-value-labels", results_of(lm(pay ~ sector + tenure, staff)))

finish()
