# R's values for the tests of the challenges and of splines, on tables that the rdatasets package has too.
# Run it in this folder: Rscript make.R [--check]
source("../reference/common.R")
library(splines)
library(robustbase)

fitted_model <- function(fit, covariance = vcov(fit), df = fit$df.residual) {
  lapply(coefficients_of(fit, covariance, df), `[`, c("estimate", "std_error", "p"))
}
slopes <- function(...) fitted_model(...)[-1]
curve <- function(fit, rows) list(coefficients = fitted_model(fit), predictions = predictions_of(fit, rows))

# A baseline is fitted to the odd rows up to 50 ms, and predicts all the even ones, some of which lie beyond its knots.
distinct <- unique(mcycle)
odd <- subset(distinct[c(TRUE, FALSE), ], times <= 50)
even <- distinct[c(FALSE, TRUE), ]
baseline <- predict(lm(accel ~ ns(times, 5), odd), even, interval = "prediction")

chicks <- lm(weight ~ Time + Diet, ChickWeight)
clustered <- vcovCL(chicks, ~Chick, type = "HC1")

values <- list(
  spline = curve(lm(accel ~ ns(times, 5), mcycle), data.frame(times = c(-5, 2.4, 21.5, 57.6, 70))),
  spline_of_a_log = curve(lm(mpg ~ ns(log(hp), 3) + wt, mtcars), data.frame(hp = c(40, 150), wt = 3)),
  spline_by_level = curve(
    lm(Gas ~ ns(Temp, 3) * Insul, transform(whiteside, Insul = relevel(Insul, "After"))),
    data.frame(Temp = c(-2, 5, 5), Insul = c("Before", "Before", "After"))
  ),
  baseline = list(
    knots = as.list(unname(quantile(odd$times, 0:5 / 5))),
    rmse = sqrt(mean((even$accel - baseline[, "fit"])^2)), bias = mean(even$accel - baseline[, "fit"]),
    coverage = mean(baseline[, "lwr"] <= even$accel & even$accel <= baseline[, "upr"])
  ),
  wood = slopes(lm(y ~ ., wood[-c(4, 6, 8, 19), ])),
  starsCYG = slopes(lm(log.light ~ log.Te, starsCYG[-c(11, 20, 30, 34), ])),
  phones = slopes(lm(calls ~ year, subset(as.data.frame(phones), year < 64 | year > 70))),
  omitted = fitted_model(lm(SATM ~ dollars + percent, States))[2],
  clustered = slopes(chicks, clustered, nlevels(ChickWeight$Chick) - 1)
)

if (!CHECKING) save_json(values, "from_r.json")
invisible(renewed(read_json("from_r.json"), values, "", character()))
cat(sprintf("%d values, %d differ\n", tally$numbers, tally$problems))
quit(status = as.integer(tally$problems > 0))
