# Run it in this folder: Rscript make.R [--check]
source("../common.R")

fit <- lm(y ~ splines::ns(x, 8), read_case("spline"))
case("spline", results_of(fit, predictions = predictions_of(fit, data.frame(x = c(10, 21.5, 60)))))

finish()
